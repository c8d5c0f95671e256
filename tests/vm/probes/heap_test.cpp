#include "tests/vm/probes/profiled_state.h"

namespace perilune::probes {
namespace {

using HeapFigures = ProfiledState;

std::uint64_t allocated_bytes(const Profile& profile) {
  std::uint64_t sum = 0;
  for (const AllocationSite& site : profile.sites) sum += site.bytes;
  return sum;
}

TEST_P(HeapFigures, AreByFunctionLineAndType) {
  const Profile profile = profile_of(R"(
    local function make()
      for _ = 1, 100000 do local _ = {} end
      for i = 1, 1000 do local _ = ("x"):rep(1000 + i) end
    end
    make())",
                                     {.max_events = 100});
  std::map<std::tuple<std::string, std::uint32_t, std::string>, double> counts_by_site;
  for (const AllocationSite& site : profile.sites) {
    counts_by_site[{profile.function(site.function).name, site.where.line,
                    profile.allocation_types[index_of(site.type)]}] += site.count;
  }
  EXPECT_NEAR((counts_by_site[{"make", 3, "table"}]), 100'000, counts() ? 0 : 10'000);
  EXPECT_NEAR((counts_by_site[{"string.rep", 4, "string"}]), 1000, counts() ? 0 : 200);
  EXPECT_NEAR(stacks_of(profile, Weight::AllocCount)["<main>;make"], 100'000,
              GetParam() == Mode::Trace ? 10 : 10'000);
}

TEST_P(HeapFigures, CountOnlyWhatAWarmInstructionMakesWhileCollecting) {
  const std::string made = "make(30000)";
  run("function make(n) for _ = 1, n do local _, _ = {}, function() end end end");
  profile_of(made + " profiler.stop()");
  const Profile profile =
      profile_of(made + " profiler.pause() make(9000) profiler.resume()" + made);
  std::map<std::string, double> counts_by_type;
  for (const AllocationSite& site : profile.sites) {
    if (profile.function(site.function).name != "make") continue;
    counts_by_type[profile.allocation_types[index_of(site.type)]] += site.count;
  }
  EXPECT_NEAR(counts_by_type["table"], 60'000, counts() ? 0 : 12'000);
  EXPECT_NEAR(counts_by_type["closure"], 60'000, counts() ? 0 : 24'000);
  EXPECT_GT(profile.gc.cycles, 0);
}

TEST_P(HeapFigures, BalanceWithTheCollectorsCount) {
  const auto in_use = [&] { return (lua_gc(L, LUA_GCCOUNT) * 1024LL) + lua_gc(L, LUA_GCCOUNTB); };
  const Profile before = profile_of("kept = {}");
  const std::int64_t in_use_before = in_use();
  run(R"(
    for i = 1, 20000 do
      kept[i % 500] = { i, tostring(i), function() return i end, coroutine.create(print) }
      if i % 1000 == 0 then load("return " .. i)() table.concat({ ("x"):rep(i), i }) end
    end)");
  const Profile after = snapshot();
  EXPECT_GT(after.gc.cycles, 0);
  EXPECT_GE(after.gc.peak_heap_bytes, in_use());
  const auto change = static_cast<double>(in_use() - in_use_before);
  const auto allocated = static_cast<double>(allocated_bytes(after) - allocated_bytes(before));
  const auto freed = static_cast<double>(after.gc.freed_bytes - before.gc.freed_bytes);
  EXPECT_NEAR(allocated - freed, change, counts() ? 0 : allocated / 25);
}

TEST_P(HeapFigures, ShowALeakInTheHeaviestLiveSite) {
  const Profile profile = profile_of(R"(
    cache = {}
    local function leak(i) cache[i] = { i, i, i, i } end
    local function churn(i) return { i, i, i, i, i, i, i, i } end
    for i = 1, 20000 do leak(i) churn(i) churn(i) end
    collectgarbage())",
                                     {.max_events = 100, .live_heap = true});
  const auto heaviest = std::ranges::max(profile.sites, {}, &AllocationSite::live_bytes);
  EXPECT_EQ(profile.function(heaviest.function).name, "leak");
  EXPECT_NEAR(heaviest.live_count, 20'000, counts() ? 0 : 4000);
  EXPECT_EQ(allocations_of(profile, "churn").live_bytes, 0);
}

TEST_P(HeapFigures, ShowAFullCollectionAsAFrameAndAPause) {
  // Freeing the one large string takes 40 ms.
  struct SlowFree {
    lua_Alloc inner;
    void* context;
    std::function<void()> delay;
  } slow{nullptr, nullptr, [&] { clock.advance(state.profiler(), 40 * kMs); }};
  run("large = ('x'):rep(3000000)");
  slow.inner = lua_getallocf(L, &slow.context);
  lua_setallocf(
      L,
      [](void* data, void* block, std::size_t old_size, std::size_t size) {
        auto& self = *static_cast<SlowFree*>(data);
        if (size == 0 && old_size >= 3'000'000) self.delay();
        return self.inner(self.context, block, old_size, size);
      },
      &slow);
  const Profile profile = profile_of("large = nil collectgarbage() work(1)");
  lua_setallocf(L, slow.inner, slow.context);
  EXPECT_EQ(stacks_of(profile),
            (Stacks{{"<main>;collectgarbage;(garbage collector)", 40 * kMs}, {"<main>", kMs}}));
  EXPECT_EQ(profile.gc.pauses.max_ns, 40 * kMs);
  EXPECT_EQ(profile.gc_phases[profile.gc.longest.front().phase], "full");
  EXPECT_GE(profile.gc.freed_bytes, 3'000'000);
}

TEST_P(HeapFigures, CountClosuresByDefinitionAndKeepNoneAlive) {
  const Profile profile = profile_of(R"(
    local alive = setmetatable({}, { __mode = "k" })
    for i = 1, 100000 do
      local function made() return i end
      made()
      if i % 100 == 0 then alive[made] = true end
    end
    collectgarbage()
    assert(next(alive) == nil))",
                                     {.max_events = 100});
  EXPECT_EQ(record_of(profile, "made").closures_created, counted(100'000));
  EXPECT_EQ(record_of(profile, "made").calls, counted(100'000));
}

TEST_P(HeapFigures, ChargeCompilingToTheCompiler) {
  const Profile profile = profile_of("load(('x = 1 '):rep(10000))");
  EXPECT_GT(allocations_of(profile, "(compiler)").bytes, 100'000);
  EXPECT_GT(stacks_of(profile, Weight::AllocBytes)["<main>;load;(compiler)"], 100'000);
}

TEST_P(HeapFigures, AreAbsentIfNotTracked) {
  EXPECT_TRUE(profile_of("for _ = 1, 1000 do local _ = {} end", {.track_allocations = false})
                  .sites.empty());
}

INSTANTIATE_TEST_SUITE_P(Modes, HeapFigures, kStackModes, name_of_mode);

using Estimates = ProfiledState;

TEST_P(Estimates, OfAGigabyteAreWithinAFifth) {
  const Profile profile = profile_of(R"(
    local piece = ("x"):rep(1000)
    local function large() return piece:rep(600) end
    local function medium() for _ = 1, 330 do local _ = piece .. "" .. "y" end end
    local function small() for _ = 1, 1250 do local _ = {} end end
    for _ = 1, 1000 do large() medium() small() end)");
  EXPECT_NEAR(allocations_of(profile, "string.rep").bytes / 600e6, 1, 0.2);
  EXPECT_NEAR(allocations_of(profile, "medium").count / 330e3, 1, 0.2);
  EXPECT_NEAR(allocations_of(profile, "small").count / 1250e3, 1, 0.2);
}

INSTANTIATE_TEST_SUITE_P(Modes, Estimates, testing::Values(Mode::Sample), name_of_mode);

}  // namespace
}  // namespace perilune::probes
