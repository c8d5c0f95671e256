// A host of Lua's C++ build, with an allocator, a memory cap and a count hook of its own.
#include <cstdio>
#include <cstdlib>
#include <lua.hpp>
#include <stdexcept>

namespace {

struct Budget {
  std::size_t left = std::size_t{4} << 20;
};
int unwound = 0;

struct Guard {
  ~Guard() { ++unwound; }
};

void* allocate(void* data, void* block, std::size_t old_size, std::size_t size) {
  Budget& budget = *static_cast<Budget*>(data);
  const std::size_t held = block != nullptr ? old_size : 0;
  if (size > budget.left + held) return nullptr;
  budget.left += held - size;
  if (size != 0) return std::realloc(block, size);
  std::free(block);
  return nullptr;
}

int raise_error(lua_State* L) {
  const Guard guard;
  return luaL_error(L, "on purpose");
}

void time_out(lua_State* L, lua_Debug* /*event*/) { luaL_error(L, "timed out"); }

int count_failures(lua_State* L, const char* code, int times) {
  int failures = 0;
  for (; times > 0; --times, lua_settop(L, 0)) failures += luaL_dostring(L, code) ? 1 : 0;
  return failures;
}

}  // namespace

int main(int /*argc*/, char** argv) {
  Budget budget;
  lua_State* L = lua_newstate(allocate, &budget);
  luaL_openlibs(L);
  lua_register(L, "raise_error", raise_error);
  lua_register(L, "throw", [](lua_State*) -> int { throw std::runtime_error("on purpose"); });
  if (luaL_dofile(L, argv[1])) return EXIT_FAILURE;
  lua_setglobal(L, "count_primes");

  count_failures(L, "count_primes(200) raise_error()", 1000);
  const int caught = count_failures(L, "count_primes(200) throw()", 1000);
  lua_sethook(L, time_out, LUA_MASKCOUNT, 300'000);
  const int timed_out = count_failures(L, "while true do end", 100);
  const bool keeps_hook = lua_gethook(L) == time_out && lua_gethookmask(L) == LUA_MASKCOUNT &&
                          lua_gethookcount(L) == 300'000;
  lua_sethook(L, nullptr, 0, 0);
  void* data = nullptr;
  lua_getallocf(L, &data);
  const bool is_capped = count_failures(L, "local t = {} for i = 1, 1e9 do t[i] = {} end", 3) == 3;
  std::printf("%d unwound, %d caught, %d timed out, %s allocator, %s\n", unwound, caught, timed_out,
              data == &budget ? "the same" : "another", is_capped ? "capped" : "not capped");
  const bool has_no_hook = lua_gethook(L) == nullptr;
  lua_close(L);
  return keeps_hook && has_no_hook && budget.left == Budget().left ? EXIT_SUCCESS : EXIT_FAILURE;
}
