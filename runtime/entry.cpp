#include "runtime/entry.h"

#include <cstdlib>

#include "runtime/entry_stack.h"

namespace perilune {
namespace {

// An error is passing from a thread that C code called a function on to the thread that was running
// then. The frames of that call are dropped, and its variables are not closed.
void abandon_call(Entry& entry) {
  Thread& thread = *entry.thread;
  if (thread.depth() <= entry.depth) return;
  Vm& vm = *thread.vm;
  if (vm.probe_level == ProbeLevel::Trace) vm.probes->unwinding(thread, entry.depth);
  if (vm.line_probes != nullptr) vm.line_probes->abandoning(thread, entry.depth);
  Value* level = thread.frames[entry.depth + 1].origin();
  thread.close_upvalues(level);
  while (thread.has_to_close(level))
    thread.last_to_close = thread.stack[thread.last_to_close].spare;
  if (thread.stack + thread.error_handler >= level) thread.error_handler = 0;
  thread.frame = thread.frames + entry.depth;
  thread.top = level;
}

bool is_probed(const Vm& vm, const Activation& activation) {
  return vm.probes != nullptr &&
         (vm.probe_level >= ProbeLevel::Count || activation.outer == nullptr);
}

}  // namespace

void activate(Vm& vm, Activation& activation) {
  vm.take_due_sample();
  activation.outer = vm.activation;
  activation.outer_top_frame = vm.thread->depth();
  vm.activation = &activation;
  vm.run_thread(*activation.thread);
  if (is_probed(vm, activation)) vm.probes->activated(activation);
}

void deactivate(Vm& vm) {
  vm.take_due_sample();
  if (is_probed(vm, *vm.activation)) vm.probes->deactivating(*vm.activation);
  vm.activation = vm.activation->outer;
  vm.run_thread(vm.activation != nullptr ? *vm.activation->thread : *vm.main_thread);
}

void throw_error(Vm& vm, Status status) {
  vm.take_due_sample();
  Thread* const raiser = vm.thread;  // null while the state is being made
  while (vm.entry != nullptr && !vm.entry->catches) {
    if (vm.entry->has_activation) abandon_call(*vm.entry);
    close_entry(vm);
  }
  if (vm.entry != nullptr) {
    vm.thrown = status;
    _longjmp(vm.entry->target, 1);
  }
  raiser->push(vm.error);
  if (vm.panic != nullptr) vm.panic(raiser->state());
  std::abort();
}

void raise_out_of_memory(Vm& vm) {
  vm.error = vm.memory_message;
  if (vm.probes != nullptr) vm.probes->raised(*vm.thread);
  throw_error(vm, Status::OutOfMemory);
}

void throw_yield(Vm& vm) {
  while (vm.entry != vm.thread->resume_entry) close_entry(vm);
  vm.thrown = Status::Yield;
  _longjmp(vm.entry->target, 1);
}

}  // namespace perilune
