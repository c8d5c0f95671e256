// The C API: describing functions and frames, and hooks.

#include "vm/capi/slots.h"
#include "vm/interpreter/frame_reference.h"
#include "vm/interpreter/hooks.h"
#include "vm/interpreter/inspection.h"

using namespace perilune;
using namespace perilune::capi;

int lua_getstack(lua_State* L, int level, lua_Debug* ar) {
  const Thread& thread = Thread::of(L);
  const Frame* frame = call_at_level(thread, level);
  if (frame != nullptr)
    refer_to_frame(*ar, thread, static_cast<std::uint32_t>(frame - thread.frames));
  return frame != nullptr ? 1 : 0;
}

int lua_getinfo(lua_State* L, const char* what, lua_Debug* ar) {
  Thread& thread = Thread::of(L);
  const bool of_value = *what == '>';
  Inspected subject{thread.top[-1]};
  if (!of_value) {
    const auto [owner, frame] = referred_frame(thread, *ar);
    subject = {frame.function(), &owner, &frame};
  }
  const std::string_view options = what + (of_value ? 1 : 0);
  bool valid = true;
  for (const char option : options) valid = describe(subject, option, *ar) && valid;

  // The function stays on the stack while its lines are listed.
  if (!of_value) thread.push(subject.function);
  const bool with_lines = options.find('L') != std::string_view::npos;
  if (with_lines) push_active_lines(thread, subject);
  if (options.find('f') == std::string_view::npos) {
    --thread.top;
    if (with_lines) thread.top[-1] = *thread.top;
  }
  return valid;
}

void lua_sethook(lua_State* L, lua_Hook func, int mask, int count) {
  set_hook(Thread::of(L), func, mask, count);
}

lua_Hook lua_gethook(lua_State* L) { return Thread::of(L).hook; }
int lua_gethookmask(lua_State* L) { return Thread::of(L).hook_mask; }
int lua_gethookcount(lua_State* L) { return Thread::of(L).hook_period; }
