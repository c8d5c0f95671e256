// A coroutine has room for one hook, which the agent and the program have to share.
//
// Where the program has none, the agent sets its own. Where it has one, the agent puts a forwarding
// hook in its place, with the same count and a wider mask. There is a forwarding function for each
// hook and mask that the program uses, so a coroutine that inherits one needs no record, and the
// program's setting can be told from the function alone.
#pragma once

#include <atomic>

#include "introspection/lua_api.h"

namespace perilune::agent {

// By these the agent hears of every change of the stack.
inline constexpr int kCallsAndReturns = LUA_MASKCALL | LUA_MASKRET;

struct HookSetting {
  lua_Hook hook = nullptr;
  int mask = 0;
};

inline HookSetting hook_of(lua_State* L) { return {lua_gethook(L), lua_gethookmask(L)}; }

void own_hook(lua_State* L, lua_Debug* event);
// These two are safe in a signal handler. The first gives `setting` back if the program has used
// more hooks than there are forwarding functions.
HookSetting forwarding_to(HookSetting setting);
HookSetting without_agent(HookSetting setting);

// For the thread that runs the state: has the agent hear of the coroutine's next event; gives it
// back the program's hook.
void arm(lua_State* L);
void withdraw(lua_State* L);

// Keeps the ticker from changing hooks while a host does, from whatever thread or signal handler.
class HookChange {
 public:
  // It waits for a millisecond at most, as it may have interrupted the holder.
  HookChange();
  HookChange(const HookChange&) = delete;
  ~HookChange();

  explicit operator bool() const { return is_held_; }
  static void forget_holder() { is_changing = false; }

 private:
  static inline constinit std::atomic<bool> is_changing = false;
  bool is_held_ = false;
};

}  // namespace perilune::agent
