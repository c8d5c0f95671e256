#include "vm/probes/probe_calibration.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <vector>

#include "vm/abi/lua_abi.h"
#include "vm/probes/private_state.h"
#include "vm/probes/vm_profiler.h"

namespace perilune::probes {
namespace {

using profiler::Nanoseconds;

constexpr int kRepeats = 256;
constexpr std::size_t kRounds = 9;
// Every other cost is measured against that of a Lua call.
constexpr std::size_t kRoundsOfLuaCalls = 31;

// One loop for each CallKind, and then the three below. Each does its thing `n` times.
constexpr std::string_view kLoops = R"lua(
  local step, list, text = 1, {}, ("x"):rep(256)
  for i = 1, 256 do list[i] = i end
  local function plain(x) return x + 1 end
  local function closure(x) return x + step end
  local function chain(n) if n > 1 then return chain(n - 1) end end
  local function nest(n) if n > 1 then return nest(n - 1) + 1 end return 0 end
  local yield = coroutine.yield
  local resume = coroutine.wrap(function() local x = 0 while true do x = plain(x) yield(x) end end)
  return
    function(n)
      -- A call costs less if it follows one of the same function, so half of these do.
      local f, g, x = plain, closure, 0
      for _ = 1, n // 4 do x = f(x) end
      for _ = 1, n // 4 do x = g(x) end
      for _ = 1, n // 4 do x = f(x) x = g(x) end
    end,
    function(n) chain(n) end,
    function(n) local ult = math.ult for i = 1, n do ult(i, n) end end,
    function(n) local abs, type = math.abs, type for i = 1, n // 2 do abs(i) type(i) end end,
    function() for _ in ipairs(list) do end end,
    function() text:gsub(".", string.len) end,
    function(n) local pcall, f = pcall, plain for i = 1, n do pcall(f, i) end end,
    function(n) for _ = 1, n do local _ = {} end end,
    function(n) for _ = 1, n do resume() end end,
    function(n) for _ = 1, n // 32 do nest(32) end end
)lua";
constexpr std::size_t kAllocationLoop = ExtraCosts().size();
constexpr std::size_t kSwitchLoop = kAllocationLoop + 1;
constexpr std::size_t kRecursionLoop = kSwitchLoop + 1;

// Per repeat.
struct LoopTimes {
  double plain = 0;
  double added = 0;
  double in_callees = 0;  // While traced.
};

double time_loop_once(lua_State* L, std::size_t loop) {
  lua_pushvalue(L, static_cast<int>(loop) + 1);
  lua_pushinteger(L, kRepeats);
  const auto start = std::chrono::steady_clock::now();
  if (lua_pcall(L, 1, 0, 0) != LUA_OK) throw std::bad_alloc();
  const std::chrono::nanoseconds time = std::chrono::steady_clock::now() - start;
  return static_cast<double>(time.count()) / kRepeats;
}

// A change of handlers leaves the caches and the branch predictor cold, so it runs twice.
double time_loop(lua_State* L, std::size_t loop) {
  time_loop_once(L, loop);
  return time_loop_once(L, loop);
}

LoopTimes time_round(const PrivateState& state, std::size_t loop) {
  VmProfiler& tracing = *VmProfiler::find(state.vm());
  // Both runs must find the same free pages, of which a small heap keeps few.
  const auto free_garbage = [&] {
    if (loop == kAllocationLoop) lua_gc(state.state(), LUA_GCCOLLECT);
  };
  free_garbage();
  LoopTimes times{.plain = time_loop(state.state(), loop)};
  free_garbage();
  tracing.session().resume();
  times.added = time_loop(state.state(), loop) - times.plain;
  tracing.session().pause();
  for (const profiler::TreeNode& node : tracing.profiler().take_tree_changes().nodes) {
    if (node.parent == profiler::NodeId::Root) continue;
    times.in_callees += static_cast<double>(node.self[profiler::Weight::Time]) / (2 * kRepeats);
  }
  return times;
}

// The times of all rounds are brought to one pace.
struct Bench {
  const PrivateState& state;
  profiler::ProbeGauge gauge{};
  double pace = gauge.own_cost().pace;
};

// The medians, since some rounds are interrupted and the first finds nothing cached.
LoopTimes measure(Bench& bench, std::size_t loop) {
  const bool is_lua_call =
      loop == static_cast<std::size_t>(CallKind::Lua) || loop == kRecursionLoop;
  std::vector<LoopTimes> rounds(is_lua_call ? kRoundsOfLuaCalls : kRounds);
  for (LoopTimes& round : rounds) {
    const double pace_before = bench.gauge.read_pace();
    const LoopTimes times = time_round(bench.state, loop);
    const double scale = 2 * bench.pace / (pace_before + bench.gauge.read_pace());
    round = {times.plain * scale, times.added * scale, times.in_callees * scale};
  }
  LoopTimes median;
  for (const auto field : {&LoopTimes::plain, &LoopTimes::added, &LoopTimes::in_callees}) {
    std::ranges::sort(rounds, {}, field);
    median.*field = rounds[rounds.size() / 2].*field;
  }
  return median;
}

// Untraced, about half of a loop's time is the callee's own.
CallCost split(const LoopTimes& times) {
  const Nanoseconds inside = std::llround(std::max(times.in_callees - (times.plain / 2), 0.0));
  return {.before = std::llround(times.added) - inside, .inside = inside};
}

TraceCosts measure_costs(const PrivateState& state) {
  Bench bench{state};
  const auto times_of = [&](CallKind kind) {
    return measure(bench, static_cast<std::size_t>(kind));
  };
  const CallCost usual = split(times_of(CallKind::Lua));
  const Nanoseconds call = usual.before + usual.inside;
  TraceCosts costs{.usual = {.enter = usual.before, .exit = usual.inside, .pace = bench.pace}};
  const auto extra = [&](CallKind kind) -> auto& {
    return costs.extra[static_cast<std::size_t>(kind)];
  };
  for (const CallKind kind : {CallKind::Native, CallKind::Intrinsic, CallKind::Iterator}) {
    const CallCost cost = split(times_of(kind));
    extra(kind) = {cost.before - usual.before, cost.inside - usual.inside};
  }
  extra(CallKind::Callback).before = std::llround(times_of(CallKind::Callback).added) - call;
  const CallCost tail = split(times_of(CallKind::Tail));
  // In a chain, the function that is left pays for it all.
  extra(CallKind::Tail).inside = tail.before + tail.inside - call;
  // Each `pcall` holds a Lua call too.
  const CallCost guarded = split(times_of(CallKind::Control));
  extra(CallKind::Control) = {guarded.before - usual.before, guarded.inside - call - usual.inside};
  const Nanoseconds control = guarded.before + guarded.inside - call;
  costs.usual.allocation = std::max(std::llround(measure(bench, kAllocationLoop).added), 0LL);
  costs.usual.task_switch =
      ((std::llround(measure(bench, kSwitchLoop).added) - call) / 2) - control;
  const Nanoseconds recursive = std::llround(measure(bench, kRecursionLoop).added);
  costs.usual.outermost =
      std::clamp<Nanoseconds>(call - recursive, 0, std::max<Nanoseconds>(usual.before, 0));
  costs.usual.enter -= costs.usual.outermost;
  return costs;
}

std::optional<TraceCosts> calibrate() try {
  const PrivateState state;
  if (!state.open_libraries() || !state.run(kLoops)) return {};
  lua_gc(state.state(), LUA_GCSTOP);
  VmProfiler& tracing = VmProfiler::attach_for_calibration(state.vm());
  const profiler::Config config{.mode = profiler::Mode::Trace, .hz = 1, .max_events = 1024};
  if (!tracing.session().start(config, profiler::Owner::Host).ok()) return {};
  tracing.session().pause();
  return measure_costs(state);
} catch (const std::bad_alloc&) {
  return {};
}

}  // namespace

CallKind call_kind_of(Vm& vm, NativeFunction function) {
  for (std::size_t index = 0; index < kIntrinsicCount; ++index) {
    const auto which = static_cast<Intrinsic>(index);
    if (vm.intrinsics[which] != function) continue;
    if (which == Intrinsic::IpairsStep || which == Intrinsic::Next) return CallKind::Iterator;
    return which >= Intrinsic::Pcall ? CallKind::Control : CallKind::Intrinsic;
  }
  return CallKind::Native;
}

std::optional<TraceCosts> calibrated_costs() {
  static const std::optional<TraceCosts> kCosts = calibrate();
  return kCosts;
}

}  // namespace perilune::probes
