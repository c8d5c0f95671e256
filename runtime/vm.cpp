#include "runtime/vm.h"

#include "profiler/system/fatal_signals.h"

namespace perilune {

// The seed varies with the address space's layout, which makes collisions hard to plan. Nothing
// that a program can see depends on it.
Vm::Vm(Allocator allocator)
    : heap(*this, allocator),
      collector(*this, heap),
      strings(heap, Dictionary::hash_address(reinterpret_cast<std::uintptr_t>(this))),
      shapes(heap) {}

void Vm::take_sample() {
  profiler::stop_if_dying();  // With or without probes.
  attention.fetch_and(static_cast<std::uint8_t>(~kSampleDue));
  if (probes != nullptr) probes->sample(*thread);
}

void Vm::set_probes(Probes* new_probes, ProbeLevel level) {
  probes = new_probes;
  probe_level = level;
  trace.store = nullptr;
  interrupt(kHandlersStale);
}

void Vm::charge_running_line(std::uint64_t amount) const {
  for (const Frame* frame = thread->frame; frame != thread->frames; --frame) {
    if (!frame->is_lua()) continue;
    const Prototype& prototype = frame->prototype();
    if (prototype.counts != nullptr)
      prototype.counts[prototype.index_of(frame->pc)].charges += amount;
    return;
  }
}

void Vm::set_metatable(const Value& value, Table* metatable) {
  if (!value.is_table() && value.tag != Tag::Userdata) {
    type_metatables[static_cast<int>(type_of(value))] = metatable;
    return;
  }
  if (!closing && find_metamethod(metatable, Metamethod::Finalize) != nullptr) {
    collector.watch(value.object());
  }
  (value.is_table() ? value.table()->metatable : value.userdata()->metatable) = metatable;
  if (metatable != nullptr) collector.barrier(value.object(), metatable);
}

}  // namespace perilune
