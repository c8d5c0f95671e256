#include "profiler/system/symbol_table.h"

#include <elf.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <random>
#include <set>

#include "absl/strings/escaping.h"

namespace perilune::profiler {
namespace {

FileVersion version_of(const std::string& path) {
  FileVersion version;
  run_on_file_thread([&] { version = VersionedFile(path).version().value(); });
  return version;
}

class SymbolTableTest : public testing::Test {
 protected:
  ~SymbolTableTest() override { std::filesystem::remove_all(folder_); }

  [[nodiscard]] std::string write(const std::string& name, const std::string& bytes) const {
    const std::filesystem::path path = folder_ / name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path, std::ios::binary) << bytes;
    return path;
  }

  [[nodiscard]] std::optional<SymbolTable> read(const std::string& path,
                                                const FileVersion& version) const {
    std::optional<SymbolTable> table;
    run_on_file_thread([&] { table = SymbolTable::read(path, version, folder_); });
    return table;
  }

  [[nodiscard]] std::set<std::string> names_in(const std::string& bytes) const {
    const std::string path = write("library.so", bytes);
    const SymbolTable table = read(path, version_of(path)).value();
    std::set<std::string> names;
    for (std::uint64_t address = 0; address < library_.size(); address += 16) {
      if (const auto symbol = table.find(address)) names.insert(symbol->name);
    }
    return names;
  }

  // Calls `change` with each section's header, and gives the library with the changed headers.
  template <typename Change>
  std::string with_sections(Change change) const {
    std::string bytes = library_;
    Elf64_Ehdr header{};
    std::memcpy(&header, bytes.data(), sizeof header);
    for (std::size_t i = 0; i < header.e_shnum; ++i) {
      Elf64_Shdr section{};
      char* place = &bytes[header.e_shoff + (i * sizeof section)];
      std::memcpy(&section, place, sizeof section);
      change(section);
      std::memcpy(place, &section, sizeof section);
    }
    return bytes;
  }

  const std::filesystem::path folder_ = testing::TempDir() + "symbols" + std::to_string(getpid());
  const std::string library_ = read_file(NATIVE_FIXTURES "/alpha.so", 1 << 26).value();
};

TEST_F(SymbolTableTest, AStrippedFileTakesNamesFromItsDebugFile) {
  std::string id;
  const std::string stripped = with_sections([&](Elf64_Shdr& section) {
    constexpr std::size_t kHead = sizeof(Elf64_Nhdr) + 4, kSha1 = 20;
    if (section.sh_type == SHT_SYMTAB) section.sh_type = SHT_NULL;
    if (section.sh_type != SHT_NOTE || section.sh_size != kHead + kSha1) return;
    id = absl::BytesToHexString(library_.substr(section.sh_offset + kHead, kSha1));
  });
  EXPECT_EQ(names_in(stripped), std::set<std::string>{"plugin_run"});
  ASSERT_FALSE(id.empty());
  std::ignore = write(".build-id/" + id.substr(0, 2) + "/" + id.substr(2) + ".debug", library_);
  EXPECT_TRUE(names_in(stripped).contains("alpha_work"));
}

TEST_F(SymbolTableTest, AnotherVersionOfTheFileGivesNone) {
  const std::string path = write("library.so", library_);
  const FileVersion loaded = version_of(path);
  EXPECT_TRUE(read(path, loaded));
  std::filesystem::rename(write("new.so", library_), path);
  EXPECT_FALSE(read(path, loaded));
  std::filesystem::remove(path);
  EXPECT_FALSE(read(path, loaded));
}

TEST_F(SymbolTableTest, ADamagedFileGivesWhatItCan) {
  EXPECT_TRUE(names_in(library_.substr(0, library_.size() / 2)).empty());
  std::mt19937_64 random(1);
  int intact = 0;
  constexpr int kTries = 60;
  for (int i = 0; i < kTries; ++i) {
    const std::string damaged = with_sections([&](Elf64_Shdr& section) {
      if (random() % 8 == 0) section.sh_size = random() >> (random() % 64);
      if (random() % 8 == 0) section.sh_offset = random() >> (random() % 64);
      if (random() % 8 == 0) section.sh_link = static_cast<std::uint32_t>(random() % 64);
    });
    if (names_in(damaged).contains("alpha_work")) ++intact;
  }
  EXPECT_GT(intact, 0);
  EXPECT_LT(intact, kTries);
}

}  // namespace
}  // namespace perilune::profiler
