#include "tools/perilune/chunk_runner.h"

#include <algorithm>
#include <climits>
#include <cstdio>

#include "tools/perilune/interrupts.h"
#include "vm/auxlib/stack_access.h"
#include "vm/interpreter/calls.h"
#include "vm/interpreter/formatting.h"
#include "vm/interpreter/protection.h"

namespace perilune {
namespace {

// What the error's own `__tostring` makes of it, or else nil.
Value describe_itself(Thread& thread, const Value& error) {
  const Value* method = thread.vm->find_metamethod(error, Metamethod::ToString);
  if (method == nullptr) return kNil;
  thread.push(*method);
  thread.push(error);
  call(thread, thread.top - 2, 1);
  return thread.top[-1];
}

}  // namespace

void print_error(const char* program, std::string_view message) {
  const bool named = program != nullptr;
  const auto length = static_cast<int>(std::min<std::size_t>(message.size(), INT_MAX));
  std::fprintf(stderr, "%s%s%.*s\n", named ? program : "", named ? ": " : "", length,
               message.data());
  std::fflush(stderr);
}

void print_error_on_top(Thread& thread, const char* program) {
  char digits[kMaxNumberText];
  print_error(program, text_of(*--thread.top, digits).value_or("(error message not a string)"));
}

int explain_error(lua_State* L) {
  Thread& thread = Thread::of(L);
  const Value error = argument_at(L, 1);
  const bool is_text = error.is_string() || error.is_number();
  // An object that words its own message gets no traceback.
  if (!is_text && describe_itself(thread, error).is_string()) return 1;
  const String* heading =
      is_text ? &string_object_argument(L, 1)
              : push_formatted(thread, "(error object is a %s value)", type_name(type_of(error)));
  luaL_traceback(L, L, heading->data(), 1);
  return 1;
}

ChunkRunner::ChunkRunner(Thread& thread, const char* program)
    : thread_(&thread), program_(program), handler_slot_(top()) {
  thread.push(Value::of(explain_error));
}

bool ChunkRunner::loaded(int status) const {
  if (status != LUA_OK) print_error_on_top(*thread_, program_);
  return status == LUA_OK;
}

bool ChunkRunner::run(std::uint32_t function, int results) const {
  accept_interrupt(*thread_);
  const Status status =
      protect(*thread_, function, handler_slot_, [&] { call(*thread_, &at(function), results); });
  refuse_interrupts();
  if (status != Status::Ok) print_error_on_top(*thread_, program_);
  return status == Status::Ok;
}

}  // namespace perilune
