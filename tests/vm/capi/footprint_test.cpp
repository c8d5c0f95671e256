#include <algorithm>
#include <cstdlib>

#include "tests/vm/capi/state_fixture.h"

namespace perilune::testing {
namespace {

constexpr size_t kKiB = 1024;

// A state with its libraries, whose allocator counts and may refuse.
class AllocatorCap : public ::testing::Test {
 protected:
  AllocatorCap() { luaL_openlibs(L); }
  ~AllocatorCap() override {
    lua_close(L);
    EXPECT_EQ(held, 0U);
  }

  static void* allocate(void* data, void* block, size_t old_size, size_t new_size) {
    auto& self = *static_cast<AllocatorCap*>(data);
    if (block == nullptr) old_size = 0;
    if (new_size > old_size && self.held + new_size - old_size > self.cap) return nullptr;
    self.held += new_size - old_size;
    self.peak = std::max(self.peak, self.held);
    if (new_size != 0) return std::realloc(block, new_size);
    std::free(block);
    return nullptr;
  }

  std::string run(const std::string& source) {
    push_results(L, source);
    return take_stack(L);
  }
  size_t counted() const { return lua_gc(L, LUA_GCCOUNT) * kKiB + lua_gc(L, LUA_GCCOUNTB); }

  size_t cap = SIZE_MAX;
  size_t held = 0;
  size_t peak = 0;
  lua_State* const L = lua_newstate(allocate, this);
};

TEST_F(AllocatorCap, AFreshStateIsSmall) { EXPECT_LE(peak, 48 * kKiB); }

TEST_F(AllocatorCap, GarbageLeavesASmallStateSmall) {
  for (const char* mode : {"incremental", "generational"}) {
    run(std::string("collectgarbage('") + mode + "') for i = 1, 20000 do local t = { i } end");
    EXPECT_LE(peak, 128 * kKiB) << mode;
  }
}

TEST_F(AllocatorCap, TablesAndCachesDontGrowOnEachOther) {
  EXPECT_EQ(run("for i = 1, 20000 do assert(('a' .. i):find('^%a(' .. i .. ')$')) end"), "");
  EXPECT_LE(peak, 192 * kKiB);
}

TEST_F(AllocatorCap, AJobWithGarbageAndPatternsFitsIn64KiB) {
  cap = 64 * kKiB;
  EXPECT_EQ(run(R"lua(
    local totals = {}
    for i = 1, 2000 do
      local line = ("item%d = %d"):format(i % 10, i)
      local name, value = line:match("^(%w+) = (" .. i .. ")$")
      totals[name] = { sum = value + (totals[name] and totals[name].sum or 0) }
    end
    return totals.item0.sum)lua"),
            "201000");
}

TEST_F(AllocatorCap, CachedPatternsGiveWayToObjects) {
  cap = 256 * kKiB;
  const char* fill = R"lua(
    local chain, links = nil, 0
    pcall(function() while true do chain, links = { chain }, links + 1 end end)
    return links)lua";
  const int before = std::stoi(run(fill));
  EXPECT_EQ(run("for i = 1, 2000 do assert(('a' .. i):find('^%a(' .. i .. ')$')) end"), "");
  EXPECT_GT(std::stoi(run(fill)), before * 95 / 100);
}

TEST_F(AllocatorCap, TheCountIncludesTheTablesAndCachesOfTheVm) {
  run(R"lua(
    kept, finalized = {}, { __gc = function() end }
    for i = 1, 20000 do
      kept[i] = setmetatable({ "s" .. i }, finalized)
      kept[i][1]:find("%d" .. i)
    end)lua");
  EXPECT_LE(counted(), held);
  EXPECT_GT(counted(), held * 3 / 4);

  run("kept = nil for _ = 1, 3 do collectgarbage() end");
  EXPECT_LT(counted(), 64 * kKiB);
}

TEST_F(AllocatorCap, SurvivorsOfOneSizeLeaveRoomForOthers) {
  run(R"lua(
    kept = {}
    for size = 48, 480, 36 do
      local batch, padding = {}, ("x"):rep(size - 8)
      for i = 1, 4000 do batch[i] = padding .. ("%08d"):format(i) end
      for i = 1, #batch, 20 do kept[#kept + 1] = batch[i] end
      batch = nil
      collectgarbage()
    end)lua");
  // All the batches together take 13 MB, and the last 2 MB. The peak is 5,900 to 6,100 KiB, by
  // where the collections fall.
  EXPECT_LT(peak, 6400 * kKiB);
  EXPECT_EQ(run(R"lua(
    for index, text in ipairs(kept) do
      local size, i = 48 + (index - 1) // 200 * 36, (index - 1) % 200 * 20 + 1
      assert(text == ("x"):rep(size - 8) .. ("%08d"):format(i))
    end
    return #kept)lua"),
            "2600");
}

}  // namespace
}  // namespace perilune::testing
