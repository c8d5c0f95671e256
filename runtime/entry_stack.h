// Opening and closing entries, inline because every call from C does both.
#pragma once

#include <utility>

#include "runtime/vm.h"

namespace perilune {

// Makes `entry` the innermost. A Resume leaves it to the coroutine to activate its thread.
inline void open_entry(Entry& entry, Entry::Kind kind, Thread& thread, bool forbids_yield) {
  Vm& vm = *thread.vm;
  entry.outer = vm.entry;
  entry.thread = &thread;
  entry.depth = thread.depth();
  entry.kind = kind;
  entry.catches = false;
  entry.blocks_hooks = false;
  entry.has_activation =
      kind != Entry::Kind::Resume && (vm.activation == nullptr || vm.thread != &thread);
  entry.forbids_yield = forbids_yield || entry.has_activation;
  vm.entry = &entry;
  if (kind == Entry::Kind::Call) ++vm.nesting;
  if (entry.forbids_yield) ++thread.unyieldable_calls;
  if (entry.has_activation) [[unlikely]] {
    entry.activation = {&thread, nullptr, entry.depth + 1, 0, false};
    activate(vm, entry.activation);
  }
}

// No hook is called on its thread until `entry` is closed.
inline void block_hooks(Entry& entry) {
  entry.blocks_hooks = std::exchange(entry.thread->hooks_allowed, false);
}

inline void close_entry(Vm& vm) {
  Entry& entry = *vm.entry;
  if (entry.has_activation) [[unlikely]]
    deactivate(vm);
  if (entry.blocks_hooks) entry.thread->hooks_allowed = true;
  if (entry.forbids_yield) --entry.thread->unyieldable_calls;
  if (entry.kind == Entry::Kind::Call) --vm.nesting;
  vm.entry = entry.outer;
}

}  // namespace perilune
