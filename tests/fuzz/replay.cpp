// Runs each target over its kept inputs: seeds, and everything that has ever made it fail.

#include <glob.h>

#include <cstdio>
#include <fstream>
#include <iterator>
#include <string>

#include "tests/fuzz/targets.h"

int main(int count, char** arguments) {
  using namespace perilune::fuzz;
  require(count == 2, "usage: fuzz FOLDER");
  for (const Target& target : all_targets()) {
    const std::string pattern = std::string(arguments[1]).append("/").append(target.name) + "/*";
    glob_t found{};
    require(glob(pattern.c_str(), 0, nullptr, &found) == 0, pattern);
    for (const char* path : std::span(found.gl_pathv, found.gl_pathc)) {
      std::fprintf(stderr, "%s\n", path);
      std::ifstream file(path, std::ios::binary);
      target.run(std::string(std::istreambuf_iterator<char>(file), {}));
    }
    globfree(&found);
  }
}
