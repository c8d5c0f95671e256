// The C API: arranging the stack.

#include <algorithm>

#include "vm/capi/slots.h"
#include "vm/interpreter/closing.h"
#include "vm/interpreter/protection.h"

using namespace perilune;
using namespace perilune::capi;

int lua_absindex(lua_State* L, int idx) {
  return idx > 0 || idx <= LUA_REGISTRYINDEX ? idx : lua_gettop(L) + idx + 1;
}

int lua_gettop(lua_State* L) {
  const Thread& thread = Thread::of(L);
  return static_cast<int>(thread.top - thread.frame->base);
}

void lua_settop(lua_State* L, int idx) {
  Thread& thread = Thread::of(L);
  Value* top = idx >= 0 ? thread.frame->base + idx : thread.top + idx + 1;
  for (Value* slot = thread.top; slot < top; ++slot) slot->set_nil();
  if ((thread.frame->returns & Frame::kHasToClose) != 0) [[unlikely]] {
    const std::uint32_t level = thread.index_of(top);
    close_variables(thread, level);
    top = thread.stack + level;
  }
  thread.top = top;
}

void lua_pushvalue(lua_State* L, int idx) { Thread::of(L).push(value_at(L, idx)); }

void lua_rotate(lua_State* L, int idx, int n) {
  Thread& thread = Thread::of(L);
  Value* const first = find_slot(thread, idx);
  Value* const last = thread.top - 1;
  // Nearly every use is `lua_insert` or `lua_remove`.
  if (n == 1) {
    const Value moved = *last;
    for (Value* slot = last; slot > first; --slot) *slot = slot[-1];
    *first = moved;
  } else if (n == -1) {
    const Value moved = *first;
    for (Value* slot = first; slot < last; ++slot) *slot = slot[1];
    *last = moved;
  } else {
    std::rotate(first, n >= 0 ? thread.top - n : first - n, thread.top);
  }
}

void lua_copy(lua_State* L, int fromidx, int toidx) {
  store_at(Thread::of(L), toidx, value_at(L, fromidx));
}

int lua_checkstack(lua_State* L, int n) {
  Thread& thread = Thread::of(L);
  if (n > 0 && !thread.has_room(n) && !(thread.can_grow_by(n) && thread.try_grow_stack(n)))
    return 0;
  thread.top += std::max(n, 0);
  reserve_results(thread);
  thread.top -= std::max(n, 0);
  return 1;
}

void lua_xmove(lua_State* from, lua_State* to, int n) {
  if (from == to) return;
  Thread& source = Thread::of(from);
  source.top -= n;
  for (int index = 0; index < n; ++index) Thread::of(to).push(source.top[index]);
}

void lua_toclose(lua_State* L, int idx) {
  Thread& thread = Thread::of(L);
  mark_to_close(thread, find_slot(thread, idx));
}

void lua_closeslot(lua_State* L, int idx) {
  Thread& thread = Thread::of(L);
  const std::uint32_t slot = thread.index_of(find_slot(thread, idx));
  close_variables(thread, slot);
  thread.stack[slot].set_nil();
}
