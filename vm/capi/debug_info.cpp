// The C API: describing functions and frames, and hooks.

#include "vm/capi/slots.h"
#include "vm/interpreter/frame_reference.h"
#include "vm/interpreter/names.h"

using namespace perilune;
using namespace perilune::capi;

static_assert(sizeof(SourceLabel) == LUA_IDSIZE);

namespace {

void describe_source(lua_Debug& record, const Prototype* prototype) {
  std::string_view source = "=[C]";
  record.linedefined = record.lastlinedefined = -1;
  record.what = "C";
  if (prototype != nullptr) {
    source = prototype->source != nullptr ? prototype->source->view() : "=?";
    record.linedefined = prototype->first_line;
    record.lastlinedefined = prototype->last_line;
    record.what = prototype->first_line == 0 ? "main" : "Lua";
  }
  record.source = source.data();
  record.srclen = source.size();
  std::ranges::copy(label_of_source(source), record.short_src);
}

void describe_signature(lua_Debug& record, const Value& function, const Prototype* prototype) {
  record.nups = function.tag == Tag::NativeClosure ? function.native_closure()->upvalue_count : 0;
  record.nparams = 0;
  record.isvararg = 1;
  if (prototype == nullptr) return;
  record.nups = function.lua_function()->upvalue_count;
  record.nparams = prototype->parameter_count;
  record.isvararg = prototype->is_vararg ? 1 : 0;
}

void describe_name(lua_Debug& record, const Frame* frame) {
  const bool has_caller = frame != nullptr && (frame->flags & Frame::kTailCalled) == 0;
  const VariableName name = has_caller ? name_of_callee(frame[-1]) : VariableName{};
  record.namewhat = name.kind != nullptr ? name.kind : "";
  record.name = name.name;
}

void push_active_lines(Thread& thread, const Prototype* prototype) {
  thread.push(kNil);
  if (prototype == nullptr) return;
  Table* lines = make_table(*thread.vm, thread.top[-1]);
  for (const std::int32_t line : prototype->lines) lines->set(*thread.vm, line, Value::of(true));
}

}  // namespace

int lua_getstack(lua_State* L, int level, lua_Debug* ar) {
  const Thread& thread = Thread::of(L);
  if (level < 0) return 0;
  for (std::uint32_t depth = thread.depth(); depth > 0; --depth) {
    if (!thread.frames[depth].is_function() || level-- > 0) continue;
    refer_to_frame(*ar, thread, depth);
    return 1;
  }
  return 0;
}

int lua_getinfo(lua_State* L, const char* what, lua_Debug* ar) {
  Thread& thread = Thread::of(L);
  const bool of_value = *what == '>';
  const ReferredFrame referred =
      of_value ? ReferredFrame{thread, *thread.frame} : referred_frame(thread, *ar);
  const Thread& owner = referred.thread;
  const Frame* frame = of_value ? nullptr : &referred.frame;
  const Value function = of_value ? thread.top[-1] : frame->function();
  const Prototype* prototype =
      function.tag == Tag::LuaFunction ? function.lua_function()->prototype : nullptr;
  const std::string_view options = what + (of_value ? 1 : 0);

  bool valid = true;
  for (const char option : options) {
    switch (option) {
      case 'S': describe_source(*ar, prototype); break;
      case 'u': describe_signature(*ar, function, prototype); break;
      case 'n': describe_name(*ar, frame); break;
      case 'l':
        ar->currentline =
            frame != nullptr && prototype != nullptr ? prototype->line_of(frame->pc) : -1;
        break;
      case 't':
        ar->istailcall = frame != nullptr && (frame->flags & Frame::kTailCalled) != 0;
        break;
      case 'r': {
        const bool hooked =
            frame != nullptr && frame != owner.frame && frame[1].kind == FrameKind::Hook;
        ar->ftransfer = hooked ? owner.first_transferred : 0;
        ar->ntransfer = hooked ? owner.transferred_count : 0;
        break;
      }
      case 'f':
      case 'L': break;
      default: valid = false;
    }
  }

  // The function stays on the stack while its lines are listed.
  if (!of_value) thread.push(function);
  const bool with_lines = options.find('L') != std::string_view::npos;
  if (with_lines) push_active_lines(thread, prototype);
  if (options.find('f') == std::string_view::npos) {
    --thread.top;
    if (with_lines) thread.top[-1] = *thread.top;
  }
  return valid;
}

// Only atomic stores, so that a signal handler may call it.
void lua_sethook(lua_State* L, lua_Hook func, int mask, int count) {
  Thread& thread = Thread::of(L);
  const bool enabled = func != nullptr && mask != 0;
  thread.hook = enabled ? func : nullptr;
  thread.hook_countdown = thread.hook_period = count;
  thread.hook_mask = static_cast<std::uint8_t>(enabled ? mask : 0);
  thread.vm->interrupt(Vm::kHandlersStale);
}

lua_Hook lua_gethook(lua_State* L) { return Thread::of(L).hook; }
int lua_gethookmask(lua_State* L) { return Thread::of(L).hook_mask; }
int lua_gethookcount(lua_State* L) { return Thread::of(L).hook_period; }
