#include "vm/interpreter/collection.h"

#include "runtime/entry_stack.h"
#include "vm/interpreter/calls.h"
#include "vm/interpreter/protection.h"

namespace perilune {
namespace {

// More than a program can make between two incremental steps, so that the queue drains.
constexpr std::size_t kFinalizersPerStep = 1024;
// How soon to ask again when collecting is not allowed.
constexpr std::size_t kRetryBytes = 4096;

void warn_of_finalizer(Vm& vm, const Value& error) {
  const char* message = error.is_string() ? error.string()->data() : "error object is not a string";
  for (const char* piece : {"error in __gc (", message}) {
    if (vm.warn != nullptr) vm.warn(vm.warn_context, piece, 1);
  }
  if (vm.warn != nullptr) vm.warn(vm.warn_context, ")", 0);
}

void finalize(Vm& vm, Object* object) {
  const Value* finalizer = vm.find_metamethod(Value::of(object), Metamethod::Finalize);
  if (finalizer == nullptr) return;
  Thread& thread = *vm.thread;
  const std::uint32_t level = thread.index_of(thread.top);
  thread.push(*finalizer);
  thread.push(Value::of(object));
  const Status status = protect(thread, level, 0, [&] {
    block_hooks(*vm.entry);
    call_unnamed(thread, thread.stack + level, 0, FrameKind::Finalizer);
  });
  if (status != Status::Ok) warn_of_finalizer(vm, thread.stack[level]);
  thread.top = thread.stack + level;
}

}  // namespace

void run_finalizers(Vm& vm, std::size_t limit) {
  FinalizerQueue& queue = vm.collector.finalizers();
  const bool was_finalizing = std::exchange(vm.finalizing, true);
  for (; limit > 0 && queue.any_due(); --limit) finalize(vm, queue.take_due());
  vm.finalizing = was_finalizing;
}

void collect_step(Vm& vm) {
  if (vm.finalizing) return vm.heap.collect_after(kRetryBytes);
  vm.take_due_sample();
  vm.collector.step();
  // A generational collection is not split into steps, and neither are its finalizers.
  run_finalizers(vm, vm.collector.generational() ? SIZE_MAX : kFinalizersPerStep);
}

}  // namespace perilune
