// Keeps LD_PRELOAD from putting this VM under a host that was built for another Lua.
//
// Such a host would crash, since it and its modules would call our functions with its Lua's values.
// A host of Lua 5.4's C++ build would run, but errors would no longer run its destructors. Symbols
// can't be withdrawn once they are loaded, so the host is started again without this library.
#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "profiler/system/program.h"

namespace perilune {
namespace {

constexpr const char* kAnyLuaFunction = "lua_gettop";

Dl_info file_with(const void* address) {
  Dl_info file{};
  if (address != nullptr) dladdr(address, &file);
  return file;
}

// Whether `symbol` is in `file` itself, and not merely in a library that it uses.
bool defines(const Dl_info& file, void* scope, const char* symbol) {
  return file_with(dlsym(scope, symbol)).dli_fbase == file.dli_fbase;
}

bool is_lua_54(const Dl_info& file, void* scope) {
  return defines(file, scope, "lua_newuserdatauv") && !defines(file, scope, "luaL_makeseed");
}

// Lua that was compiled as C uses no C++ runtime.
bool throws_exceptions(const Dl_info& file) {
  void* const library = dlopen(file.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  return library != nullptr && dlsym(library, "__cxa_throw") != nullptr;
}

// Returns only if it fails.
void start_again_with(const std::string& preload, char** arguments) {
  // If the user ran the loader itself, the arguments are no longer those that it was given.
  if (profiler::was_started_through_loader()) return;
  setenv("LD_PRELOAD", preload.c_str(), 1);
  execv(profiler::program_path().data(), arguments);
}

[[gnu::constructor]] void check_preloaded_host(int /*count*/, char** arguments) {
  const char* preload = std::getenv("LD_PRELOAD");
  if (preload == nullptr) return;
  const Dl_info own = file_with(reinterpret_cast<const void*>(&check_preloaded_host));
  std::vector<std::string> others = absl::StrSplit(preload, absl::ByAnyChar(": "));
  const std::size_t ours = std::erase_if(others, [&](const std::filesystem::path& library) {
    return library.filename() == std::filesystem::path(own.dli_fname).filename();
  });
  if (ours == 0) return;

  // A program that has Lua linked in comes first, so it and its modules never reach this library.
  const Dl_info first = file_with(dlsym(RTLD_DEFAULT, kAnyLuaFunction));
  const bool is_shadowed = first.dli_fbase != own.dli_fbase;
  void* const scope = is_shadowed ? RTLD_DEFAULT : RTLD_NEXT;
  const Dl_info lua = file_with(dlsym(scope, kAnyLuaFunction));
  if (lua.dli_fname == nullptr) return;
  const bool is_54 = is_lua_54(lua, scope);
  if (is_54 && (is_shadowed || !throws_exceptions(lua))) return;
  std::fprintf(stderr,
               "perilune: not profiling: %s is %s, and libperilune.so can replace only Lua 5.4 "
               "built as C; use perilune-run instead of LD_PRELOAD\n",
               lua.dli_fname, is_54 ? "Lua built as C++" : "another version of Lua");
  if (!is_shadowed) start_again_with(absl::StrJoin(others, ":"), arguments);
}

}  // namespace
}  // namespace perilune
