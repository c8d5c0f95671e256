#include "vm/interpreter/tracing.h"

namespace perilune {

void trace_entry(Thread& thread) {
  Vm& vm = *thread.vm;
  const Frame& frame = *thread.frame;
  if (frame.is_lua() && frame.flags == 0 && trace_entry_quickly(vm, thread, frame.prototype())) {
    return;
  }
  if (vm.probe_level == ProbeLevel::Trace) vm.probes->entered(thread);
}

void trace_exit(Thread& thread) {
  Vm& vm = *thread.vm;
  if (!trace_exit_quickly(vm, thread) && vm.probe_level == ProbeLevel::Trace) {
    vm.probes->leaving(thread);
  }
}

}  // namespace perilune
