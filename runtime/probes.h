// What the interpreter tells a profiler. Allocation and collection are in
// runtime/memory/heap_observer.h.
//
// Each level has its own set of instruction handlers, so a level pays nothing for those above it.
// Probes are called on the VM's thread. They must not allocate from the Lua heap, raise or call
// Lua. The `pc` of every Lua frame is up to date when they are.
//
// The whole stack is `vm.activation` and its outer ones. Frames that are not `is_function()` are
// the VM's own, and have no events.
#pragma once

#include <cstdint>
#include <string_view>

#include "profiler/core/call_counter.h"
#include "runtime/thread.h"

namespace perilune::profiler {
struct Store;
}

namespace perilune {

enum class ProbeLevel : std::uint8_t { Off, Sample, Count, Trace };

// What lets the interpreter do the work of `entered` and `leaving` itself, in the common cases.
struct TraceAccess {
  profiler::Store* store = nullptr;   // null below Trace, and without a cycle counter
  std::uint32_t position_offset = 0;  // from a running frame's index to its StackPosition
};

class Probes {
 public:
  // From Sample up.

  // Answers Vm::request_sample, before the stack next changes or soon after.
  virtual void sample(Thread& thread) = 0;
  // `activation` has just become the innermost, or is about to stop being so. When a coroutine
  // stops, its status says whether it yielded, failed or (Ok) finished. Below Count, these are
  // called only for the outermost.
  virtual void activated(const Activation& activation) = 0;
  virtual void deactivating(const Activation& activation) = 0;
  // In the frame that raises, before any message handler runs.
  virtual void raised(Thread& thread) = 0;
  // Around compiling or reading a chunk. Any sample that is due is taken before each.
  virtual void compiling(std::string_view text) = 0;
  virtual void compiled() = 0;

  // From Count up.

  // The counter for calls of `callee` by `caller`, which is null if the host or the VM calls. The
  // VM adds to it, and caches it at the call site for as long as its `key` is
  // `identity_of(callee)`. So it must keep its address until the VM closes.
  virtual profiler::CallCounter& call_counter(const Frame* caller, const Value& callee,
                                              bool tail) = 0;
  virtual void closure_created(Prototype& prototype) = 0;
  // For `perilune.lazy`.
  virtual void thunk_forced(const Value& body) = 0;

  // At Trace.

  // `thread.frame` is the function's own frame in both. A tail call to a Lua function is `leaving`
  // and then `entered`, in the same frame, which then has kTailCalled. `leaving` may only use the
  // frame's index, as the results may have replaced the function.
  virtual void entered(Thread& thread) = 0;
  virtual void leaving(Thread& thread) = 0;
  // The frames above `depth` are about to be dropped by an error or a reset. The thread need not be
  // running. Those of a coroutine that dies of an error stay, for its traceback.
  virtual void unwinding(Thread& thread, std::uint32_t depth) = 0;

 protected:
  ~Probes() = default;
};

}  // namespace perilune
