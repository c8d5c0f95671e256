#include <glob.h>

#include <cstdint>
#include <cstdlib>
#include <vector>

#include "tests/vm/capi/state_fixture.h"

namespace perilune::testing {
namespace {

// An allocator that checks the sizes it is told, and refuses to grow past a budget.
struct Store {
  static void* allocate(void* data, void* block, size_t old_size, size_t new_size) {
    auto& store = *static_cast<Store*>(data);
    auto* header = block != nullptr ? static_cast<std::max_align_t*>(block) - 1 : nullptr;
    if (header == nullptr) old_size = 0;
    if (header != nullptr && *reinterpret_cast<size_t*>(header) != old_size) ++store.wrong_sizes;
    if (new_size > old_size) {
      store.hesitating = store.hesitant && !store.hesitating;
      if (store.hesitating || store.requests_left == 0 ||
          store.bytes + new_size - old_size > store.byte_limit) {
        ++store.refusals;
        return nullptr;
      }
      --store.requests_left;
    }
    store.bytes += new_size - old_size;
    if (new_size == 0) {
      std::free(header);
      return nullptr;
    }
    void* moved = std::realloc(header, sizeof *header + new_size);
    *static_cast<size_t*>(moved) = new_size;
    return static_cast<std::max_align_t*>(moved) + 1;
  }

  ~Store() {
    EXPECT_EQ(bytes, 0U) << "leaked";
    EXPECT_EQ(wrong_sizes, 0);
  }

  size_t requests_left = SIZE_MAX;
  size_t byte_limit = SIZE_MAX;
  bool hesitant = false;  // refuses every other request
  bool hesitating = false;
  size_t bytes = 0;
  int refusals = 0;
  int wrong_sizes = 0;
};

int open_libraries(lua_State* L) {
  luaL_openlibs(L);
  return 0;
}

TEST(Allocator, LimitsAScriptAndIsCollectedFor) {
  Store store{.byte_limit = 2 << 20};
  lua_State* L = lua_newstate(Store::allocate, &store);
  luaL_openlibs(L);
  for (const char* greedy :
       {"local t = {} for i = 1, 1e9 do t[i] = i end", "local t while true do t = { next = t } end",
        "local s = 'x' while true do s = s .. s end",
        "local t = {} for i = 1, 1e9 do t['k' .. i] = i end",
        "local function f() return 1 + f() end f()"}) {
    EXPECT_EQ(push_results(L, greedy), LUA_ERRMEM) << greedy;
    EXPECT_EQ(take_stack(L), "'not enough memory'");
  }
  // Garbage never counts against the limit, even with the collector stopped.
  push_results(L, "collectgarbage('stop') for i = 1, 1e5 do local t = { i } end return 'done'");
  EXPECT_EQ(take_stack(L), "'done'");
  lua_close(L);
}

TEST(Allocator, CanBeWrappedLater) {
  struct Wrapper {
    lua_Alloc inner;
    void* inner_data;
    size_t largest;
  } wrapper{};
  lua_State* L = luaL_newstate();
  wrapper.inner = lua_getallocf(L, &wrapper.inner_data);
  const lua_Alloc watching = [](void* data, void* block, size_t old_size, size_t new_size) {
    auto& self = *static_cast<Wrapper*>(data);
    self.largest = std::max(self.largest, new_size);
    return self.inner(self.inner_data, block, old_size, new_size);
  };
  lua_setallocf(L, watching, &wrapper);
  EXPECT_EQ(lua_getallocf(L, nullptr), watching);
  lua_newuserdatauv(L, 1000000, 0);
  lua_close(L);
  EXPECT_GE(wrapper.largest, 1000000U);
}

TEST(Allocator, CanBeReplacedByReallocAndFree) {
  lua_State* L = luaL_newstate();
  luaL_openlibs(L);
  push_results(L, "list = {} for i = 1, 3e5 do list[i] = i end");
  const lua_Alloc plain = [](void* /*data*/, void* block, size_t /*old_size*/, size_t new_size) {
    if (new_size != 0) return std::realloc(block, new_size);
    std::free(block);
    return static_cast<void*>(nullptr);
  };
  lua_setallocf(L, plain, nullptr);
  push_results(L, "for i = 3e5, 6e5 do list[i] = i end return #list");
  EXPECT_EQ(take_stack(L), "600000");
  lua_close(L);
}

TEST(AllocationFailure, WhileAStateIsMade) {
  for (size_t allowed = 0;; ++allowed) {
    Store store{.requests_left = allowed};
    lua_State* L = lua_newstate(Store::allocate, &store);
    if (L == nullptr) continue;
    lua_pushcfunction(L, open_libraries);
    const int status = lua_pcall(L, 0, 0, 0);
    lua_close(L);
    if (status == LUA_OK) break;
    ASSERT_EQ(status, LUA_ERRMEM) << "after " << allowed;
  }
}

std::vector<std::string> allocation_scripts() {
  glob_t found{};
  glob(ALLOCATION_SCRIPTS "/*.lua", 0, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

int run_file(lua_State* L, const std::string& path) {
  // Even luaL_loadfile may raise an error, for the memory of the chunk's name.
  lua_pushcfunction(L, [](lua_State* L) {
    if (luaL_loadfile(L, static_cast<const char*>(lua_touserdata(L, 1))) != LUA_OK) lua_error(L);
    lua_call(L, 0, 1);
    return 1;
  });
  lua_pushlightuserdata(L, const_cast<char*>(path.c_str()));
  return lua_pcall(L, 1, 1, 0);
}

// A refusal makes the VM collect and ask again, so this collects in the middle of everything.
TEST(AllocationFailure, OnceAtEveryRequest) {
  for (const std::string& path : allocation_scripts()) {
    Store store;
    lua_State* L = lua_newstate(Store::allocate, &store);
    store.hesitant = true;
    luaL_openlibs(L);
    run_file(L, path);
    EXPECT_EQ(take_stack(L), "'done'") << path;
    lua_close(L);
  }
}

// Each script returns "done", and passes on any error that it catches by accident.
TEST(AllocationFailure, AtEachRequestOfEachScript) {
  const std::vector<std::string> scripts = allocation_scripts();
  ASSERT_FALSE(scripts.empty());
  for (const std::string& path : scripts) {
    bool refused = true;
    for (size_t allowed = 0; refused && !HasFailure(); ++allowed) {
      SCOPED_TRACE(path + " after " + std::to_string(allowed));
      Store store;
      lua_State* L = lua_newstate(Store::allocate, &store);
      luaL_openlibs(L);

      store.requests_left = allowed;
      const int status = run_file(L, path);
      refused = store.refusals > 0;
      store.requests_left = SIZE_MAX;
      const std::string result = take_stack(L);
      EXPECT_TRUE(status == LUA_OK ? result == "'done'" : result.ends_with("not enough memory'"))
          << result;

      run_file(L, path);
      EXPECT_EQ(take_stack(L), "'done'");
      store.requests_left = 0;
      lua_close(L);
    }
  }
}

}  // namespace
}  // namespace perilune::testing
