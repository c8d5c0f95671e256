#include "vm/interpreter/inspection.h"

#include <algorithm>

#include "vm/interpreter/construction.h"
#include "vm/interpreter/names.h"

namespace perilune {
namespace {

static_assert(sizeof(SourceLabel) == LUA_IDSIZE);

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

const char* local_name(const Prototype& prototype, std::uint32_t instruction, int number) {
  const LocalInfo* local = number > 0 ? prototype.find_local(instruction, number - 1) : nullptr;
  return local != nullptr && local->name != nullptr ? local->name->data() : nullptr;
}

}  // namespace

Frame* call_at_level(const Thread& thread, std::int64_t level) {
  for (Frame* frame = thread.frame; frame != thread.frames && level >= 0; --frame) {
    if (frame->is_function() && level-- == 0) return frame;
  }
  return nullptr;
}

bool describe(const Inspected& subject, char option, lua_Debug& record) {
  const Prototype* prototype = subject.prototype();
  const Frame* frame = subject.frame;
  switch (option) {
    case 'S': describe_source(record, prototype); break;
    case 'u': describe_signature(record, subject.function, prototype); break;
    case 'n': describe_name(record, frame); break;
    case 'l':
      record.currentline =
          frame != nullptr && prototype != nullptr ? prototype->line_of(frame->pc) : -1;
      break;
    case 't':
      record.istailcall = frame != nullptr && (frame->flags & Frame::kTailCalled) != 0;
      break;
    case 'r': {
      const bool hooked =
          frame != nullptr && frame != subject.thread->frame && frame[1].kind == FrameKind::Hook;
      record.ftransfer = hooked ? subject.thread->first_transferred : 0;
      record.ntransfer = hooked ? subject.thread->transferred_count : 0;
      break;
    }
    default: return option == 'f' || option == 'L';
  }
  return true;
}

void push_active_lines(Thread& thread, const Inspected& subject) {
  const Prototype* prototype = subject.prototype();
  thread.push(kNil);
  if (prototype == nullptr) return;
  Table* lines = make_table(*thread.vm, thread.top[-1]);
  for (std::size_t index = 0; index < prototype->lines.size(); ++index) {
    lines->set(*thread.vm, prototype->line_at(index), Value::of(true));
  }
}

Variable find_local(const Thread& thread, const Frame& frame, int number) {
  if (frame.is_lua()) {
    const Prototype& prototype = frame.prototype();
    if (number < 0) {
      if (!prototype.is_vararg || -std::int64_t{number} > frame.vararg_count) return {};
      return {"(vararg)", const_cast<Value*>(varargs_of(frame)) - number - 1};
    }
    if (const char* name = local_name(prototype, prototype.index_of(frame.pc), number)) {
      return {name, frame.base + number - 1};
    }
  }
  const Value* end = &frame == thread.frame ? thread.top : (&frame)[1].origin();
  if (number <= 0 || number > end - frame.base) return {};
  return {frame.is_lua() ? "(temporary)" : "(C temporary)", frame.base + number - 1};
}

Upvalue** find_upvalue_slot(const Value& function, int number) {
  if (function.tag != Tag::LuaFunction) return nullptr;
  const std::span<Upvalue*> upvalues = function.lua_function()->upvalues();
  return number >= 1 && number <= std::ssize(upvalues) ? &upvalues[number - 1] : nullptr;
}

Variable find_upvalue(const Value& function, int number) {
  if (Upvalue** upvalue = find_upvalue_slot(function, number)) {
    const String* name = function.lua_function()->prototype->upvalues[number - 1].name;
    return {name != nullptr ? name->data() : "(no name)", (*upvalue)->location, *upvalue};
  }
  if (function.tag != Tag::NativeClosure) return {};
  const std::span<Value> upvalues = function.native_closure()->upvalues();
  if (number < 1 || number > std::ssize(upvalues)) return {};
  return {"", &upvalues[number - 1], function.object()};
}

const char* parameter_name(const Value& function, int number) {
  if (function.tag != Tag::LuaFunction) return nullptr;
  const Prototype& prototype = *function.lua_function()->prototype;
  return number <= prototype.parameter_count ? local_name(prototype, 0, number) : nullptr;
}

}  // namespace perilune
