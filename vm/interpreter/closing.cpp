#include "vm/interpreter/closing.h"

#include "vm/interpreter/calls.h"
#include "vm/interpreter/errors.h"

namespace perilune {

void mark_to_close(Thread& thread, Value* slot) {
  if (!slot->is_true()) return;
  Frame& frame = *thread.frame;
  if (thread.vm->find_metamethod(*slot, Metamethod::Close) == nullptr) {
    const char* name = frame.is_lua() ? "(temporary)" : "(C temporary)";
    if (frame.is_lua()) {
      const Prototype& prototype = frame.prototype();
      const LocalInfo* local =
          prototype.find_local(prototype.index_of(frame.pc), static_cast<int>(slot - frame.base));
      if (local != nullptr && local->name != nullptr) name = local->name->data();
    }
    raise_message(thread, "variable '%s' got a non-closable value", name);
  }
  if (!frame.is_lua()) frame.returns |= Frame::kHasToClose;
  slot->spare = thread.last_to_close;
  thread.last_to_close = thread.index_of(slot);
}

Value* push_close_call(Thread& thread, const Value& error) {
  const Value& variable = unmark_last_to_close(thread);
  const Value* metamethod = thread.vm->find_metamethod(variable, Metamethod::Close);
  thread.push(metamethod != nullptr ? *metamethod : kNil);
  thread.push(variable);
  thread.push(error);
  return thread.top - 3;
}

Value* push_close_call_for_error(Thread& thread) {
  Value* error = thread.stack + thread.last_to_close + 1;
  *error = thread.top[-1];
  thread.top = error + 1;
  return push_close_call(thread, *error);
}

void close_variables(Thread& thread, std::uint32_t level) {
  while (thread.last_to_close >= level) call(thread, push_close_call(thread, kNil), 0);
}

}  // namespace perilune
