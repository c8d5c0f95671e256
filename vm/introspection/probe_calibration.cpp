#include "vm/introspection/probe_calibration.h"

#include <algorithm>
#include <array>
#include <chrono>

#include "vm/abi/lua_abi.h"
#include "vm/introspection/private_state.h"
#include "vm/introspection/state_profiler.h"

namespace perilune::introspection {
namespace {

using profiler::Nanoseconds;

constexpr int kRepeats = 400;
constexpr std::size_t kRounds = 7;

// The loops that `Loop` names, in that order on the stack.
constexpr std::string_view kLoops = R"lua(
  local step = 1
  local function plain(x) return x + 1 end
  local function closure(x) return x + step end
  local yield = coroutine.yield
  local resume = coroutine.wrap(function() while true do yield() end end)
  return
    function(n) local f, g, x = plain, closure, 0 for _ = 1, n // 2 do x = f(x) x = g(x) end end,
    function(n) local abs, x = math.abs, 0 for i = 1, n do x = abs(i) end end,
    function(n) for _ = 1, n do local _ = {} end end,
    function(n) for _ = 1, n do resume() end end
)lua";
enum Loop : std::uint8_t { kCalls = 1, kBuiltinCalls, kAllocations, kSwitches };

Nanoseconds time_loop(lua_State* L, Loop loop) {
  lua_pushvalue(L, loop);
  lua_pushinteger(L, kRepeats);
  const auto start = std::chrono::steady_clock::now();
  if (lua_pcall(L, 1, 0, 0) != LUA_OK) throw std::bad_alloc();
  return std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
}

// The median, since some rounds are interrupted.
Nanoseconds added_per_repeat(const PrivateState& state, Loop loop) {
  StateProfiler& tracing = *StateProfiler::find(state.vm());
  std::array<Nanoseconds, kRounds> added{};
  for (Nanoseconds& round : added) {
    lua_gc(state.state(), LUA_GCCOLLECT);
    tracing.resume();
    round = time_loop(state.state(), loop);
    tracing.pause();
    lua_gc(state.state(), LUA_GCCOLLECT);
    round -= time_loop(state.state(), loop);
  }
  std::ranges::sort(added);
  return std::max<Nanoseconds>((added[kRounds / 2] + (kRepeats / 2)) / kRepeats, 0);
}

std::optional<profiler::ProbeCost> calibrate() try {
  const PrivateState state;
  if (!state.open_libraries() || !state.run(kLoops)) return {};
  lua_gc(state.state(), LUA_GCSTOP);
  StateProfiler& tracing = StateProfiler::attach_for_calibration(state.vm());
  if (!tracing.start({.mode = profiler::Mode::Trace, .hz = 1, .max_events = 4096}, Owner::Host)
           .ok()) {
    return {};
  }
  const Nanoseconds call = added_per_repeat(state, kCalls);
  const Nanoseconds builtin_call = added_per_repeat(state, kBuiltinCalls);
  const Nanoseconds round_trip = added_per_repeat(state, kSwitches);
  return profiler::ProbeCost{
      .enter = call - (call / 2),
      .exit = call / 2,
      .allocation = added_per_repeat(state, kAllocations),
      .task_switch = std::max<Nanoseconds>((round_trip / 2) - std::min(call, builtin_call), 0)};
} catch (const std::bad_alloc&) {
  return {};
}

}  // namespace

std::optional<profiler::ProbeCost> calibrated_probe_cost() {
  static const std::optional<profiler::ProbeCost> kCost = calibrate();
  return kCost;
}

}  // namespace perilune::introspection
