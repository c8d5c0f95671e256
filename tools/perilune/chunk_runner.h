// Running chunks on the user's behalf, and telling the user when they fail.
#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/thread.h"

namespace perilune {

// Prints a line on stderr, after the name of the program unless that is null.
void print_error(const char* program, std::string_view message);

// The message handler of the user's chunks: makes any error value a text with a traceback.
int explain_error(lua_State* L);

// It works on the stack of the native function that makes it, and keeps one slot there. Any of its
// functions that gives false has printed the error, and has dropped it from the stack.
class ChunkRunner {
 public:
  ChunkRunner(Thread& thread, const char* program);

  // The same, for errors that are printed without the program's name.
  ChunkRunner unnamed() const {
    ChunkRunner copy = *this;
    copy.program_ = nullptr;
    return copy;
  }

  Thread& thread() const { return *thread_; }
  lua_State* state() const { return thread_->state(); }
  // Positions on the stack are slot indices, since any call may move it.
  std::uint32_t top() const { return thread_->index_of(thread_->top); }
  Value& at(std::uint32_t slot) const { return thread_->stack[slot]; }
  void drop_from(std::uint32_t slot) const { thread_->top = thread_->stack + slot; }

  // For what `lua_load` and its kin return.
  bool loaded(int status) const;
  // Calls the function in a slot with the values above it, which its results then replace.
  // `results` may be kMultiple. Ctrl-C raises an error meanwhile.
  bool run(std::uint32_t function, int results = 0) const;
  bool run_if_loaded(int status) const { return loaded(status) && run(top() - 1); }

 private:
  Thread* thread_;
  const char* program_;
  std::uint32_t handler_slot_;
};

// For the error on top of the stack, which it pops.
void print_error_on_top(Thread& thread, const char* program);

}  // namespace perilune
