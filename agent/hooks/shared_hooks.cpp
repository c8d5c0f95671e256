#include "agent/hooks/shared_hooks.h"

#include <algorithm>
#include <array>
#include <utility>

#include "agent/hooks/hook_profiler.h"
#include "agent/states.h"

namespace perilune::agent {
namespace {

constexpr std::size_t kForwarders = 64;
constexpr int kMaskBits = 4;

// Each is a hook's address and its mask in one word, or 0. None is ever given up.
constinit std::array<std::atomic<std::uintptr_t>, kForwarders> forwarded{};

HookSetting forwarded_by(std::size_t index) {
  const std::uintptr_t word = forwarded[index].load(std::memory_order_relaxed);
  return {reinterpret_cast<lua_Hook>(word >> kMaskBits),
          static_cast<int>(word & ((1U << kMaskBits) - 1))};
}

int mask_of(int event) {
  if (event != LUA_HOOKTAILCALL) return 1 << event;
  return host.version == 501 ? LUA_MASKRET : LUA_MASKCALL;
}

[[gnu::always_inline]] inline void tell_profiler(lua_State* L, lua_Debug& event) {
  auto* const profiler = static_cast<HookProfiler*>(find_profiler(L));
  if (profiler == nullptr || !profiler->hear(L, event)) withdraw(L);
}

// The program's hook may yield or raise an error, so it comes last.
[[gnu::noinline]] void forward(lua_State* L, lua_Debug* event, std::size_t index) {
  tell_profiler(L, *event);
  const HookSetting programs = forwarded_by(index);
  if ((programs.mask & mask_of(event->event)) != 0) programs.hook(L, event);
}

constexpr auto kForwardingHooks = []<std::size_t... kIndices>(std::index_sequence<kIndices...>) {
  return std::array<lua_Hook, kForwarders>{
      +[](lua_State* L, lua_Debug* event) { forward(L, event, kIndices); }...};
}(std::make_index_sequence<kForwarders>());

}  // namespace

void own_hook(lua_State* L, lua_Debug* event) { tell_profiler(L, *event); }

HookSetting without_agent(HookSetting setting) {
  if (setting.hook == own_hook || setting.hook == nullptr) return {};
  const auto* const found = std::ranges::find(kForwardingHooks, setting.hook);
  if (found == kForwardingHooks.end()) return setting;
  return forwarded_by(static_cast<std::size_t>(found - kForwardingHooks.begin()));
}

HookSetting forwarding_to(HookSetting setting) {
  setting = without_agent(setting);
  const std::uintptr_t word = (reinterpret_cast<std::uintptr_t>(setting.hook) << kMaskBits) |
                              (static_cast<unsigned>(setting.mask) & ((1U << kMaskBits) - 1));
  for (std::size_t index = 0; index < kForwarders; ++index) {
    std::uintptr_t known = 0;
    if (forwarded[index].compare_exchange_strong(known, word) || known == word) {
      return {kForwardingHooks[index], setting.mask | kCallsAndReturns};
    }
  }
  return setting;
}

void arm(lua_State* L) {
  const HookSetting present = hook_of(L);
  if (present.hook == nullptr || present.hook == own_hook || present.mask == 0) {
    constexpr int kArmed = kCallsAndReturns | LUA_MASKCOUNT;
    if (present.mask != kArmed) lua_sethook(L, own_hook, kArmed, 1);
    return;
  }
  // Setting a hook starts its count again, so one that is in place is left alone.
  if (without_agent(present).hook != present.hook) return;
  const HookSetting shared = forwarding_to(present);
  if (shared.hook != present.hook) lua_sethook(L, shared.hook, shared.mask, lua_gethookcount(L));
}

void withdraw(lua_State* L) {
  const HookSetting present = hook_of(L);
  const HookSetting programs = without_agent(present);
  if (programs.hook == present.hook) return;
  lua_sethook(L, programs.hook, programs.mask, programs.hook != nullptr ? lua_gethookcount(L) : 0);
}

HookChange::HookChange() {
  constexpr profiler::Nanoseconds kLongestWait = 1'000'000;
  profiler::Nanoseconds deadline = 0;
  while (!(is_held_ = !is_changing.exchange(true))) {
    const profiler::Nanoseconds now = profiler::steady_now();
    if (deadline == 0) deadline = now + kLongestWait;
    if (now > deadline) break;
  }
}

HookChange::~HookChange() {
  if (is_held_) is_changing = false;
}

}  // namespace perilune::agent
