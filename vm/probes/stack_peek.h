// Reads the stacks of a state of our VM without its help: from another thread, or from another
// process. It copies all that it looks at through the kernel and trusts none of it, so the state
// may move meanwhile, and the worst result is a wrong one.
#pragma once

#include <optional>

#include "absl/functional/function_ref.h"
#include "profiler/session/stack_listing.h"
#include "profiler/system/processes/memory_reader.h"
#include "runtime/code/line_counts.h"

namespace perilune::probes {

class StackPeek {
 public:
  // Gives a C function's frame its id or name, if the caller knows them. The root's id hides it.
  using NameNative = absl::FunctionRef<void(std::uintptr_t address, profiler::PeekedFrame& frame)>;

  // Only a state with the same one can be read.
  static std::uint64_t layout();

  // `process` is 0 for this one.
  StackPeek(long process, const void* vm, NameNative name_native);

  // The running coroutine, on top of those that resumed it.
  profiler::PeekedStack running_stack();
  std::vector<profiler::ListedThread> all_threads();

  // Where a call of a function whose lines are counted stands.
  struct CountedCall {
    const InstructionCounts* counts;
    std::size_t instruction;
  };
  // Those of every thread. Nothing if they can't be read.
  std::optional<std::vector<CountedCall>> counted_calls();
  // The place of a Lua function that is running is known only as of its last call.
  bool is_in_lua_function();

 private:
  template <typename Type>
  class Copy;

  std::vector<const Thread*> find_threads();
  std::string text_of(const void* string);
  std::string name_at_call(const void* caller_frame);
  void add_frame(const void* frame, profiler::PeekedStack& stack);
  void add_frames(const void* thread, profiler::PeekedStack& stack);

  const void* vm_;
  NameNative name_native_;
  profiler::MemoryReader memory_;
};

}  // namespace perilune::probes
