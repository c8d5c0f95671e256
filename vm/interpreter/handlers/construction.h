// Ops that make objects, and the ones that end a closure's sharing of registers.
#pragma once

#include "vm/interpreter/collection.h"
#include "vm/interpreter/construction.h"
#include "vm/interpreter/handlers/handler.h"
#include "vm/interpreter/operations.h"

namespace perilune::ops {

PERILUNE_SLOW_PATH collect_and_go_on(Vm& vm, Instruction* pc, Value* base) {
  synchronise(*vm.thread, pc);
  collect_step(vm);
  ++pc;
  PERILUNE_GOTO(resume_at);
}

template <typename Then>
[[gnu::always_inline]] inline Instruction* after_allocating(Vm& vm, Instruction* pc, Value* base) {
  if (vm.heap.collection_due()) [[unlikely]]
    PERILUNE_GOTO(collect_and_go_on);
  PERILUNE_NEXT(Then);
}

// Only `count` gains by one, as `trace` is told of every allocation.
template <ProbeLevel kLevel>
CounterCache* cache_if_counting(CounterCache& cache) {
  return kLevel == ProbeLevel::Count ? &cache : nullptr;
}

// The payload is the TableSite.
struct NewTable : ProbedAt<ProbeLevel::Count> {
  PERILUNE_OP {
    TableSite& site = *pc->pointer<TableSite>();
    if (--site.unwatched < 0) [[unlikely]]
      PERILUNE_GOTO(general);
    vm.thread->frame->pc = pc;
    Table* table =
        make_table(vm.heap, site.shape, site.layout, cache_if_counting<Then::kLevel>(site.counter));
    table->length_hint = site.items;
    RegisterA::at(pc, base) = Value::at(Tag::Table, table);
    PERILUNE_GOTO(after_allocating<Then>);
  }
};

// Stores `b` items after the first `payload`, in the room that NewTable has made.
struct InitList {
  PERILUNE_OP {
    const Value* source = &RegisterA::at(pc, base);
    if (!source->is_table() || pc->payload + pc->b > source->table()->length_hint ||
        vm.collector.is_guarded(source->table())) [[unlikely]]
      PERILUNE_GOTO(general);
    Value* item = source->table()->array + pc->payload;
    for (const Value* last = source + pc->b; source != last;) *item++ = *++source;
    PERILUNE_NEXT(Then);
  }
};

// The payload is the prototype.
struct Closure : Counted {
  PERILUNE_OP {
    vm.thread->frame->pc = pc;
    Prototype& prototype = *pc->pointer<Prototype>();
    construct_closure(*vm.thread, base, prototype, RegisterA::at(pc, base),
                      cache_if_counting<Then::kLevel>(prototype.closure_counter));
    if constexpr (Then::kLevel >= ProbeLevel::Count) {
      if (vm.probes != nullptr) vm.probes->closure_created(prototype);
    }
    PERILUNE_GOTO(after_allocating<Then>);
  }
};

// From register `b` up to, and not including, register `c`.
struct Concat {
  PERILUNE_OP {
    vm.thread->frame->pc = pc;
    String* joined = join_strings(vm, &RegisterB::at(pc, base), &RegisterC::at(pc, base));
    if (joined == nullptr) [[unlikely]]
      PERILUNE_GOTO(general);
    RegisterA::at(pc, base) = Value::of(joined);
    vm.take_due_sample();
    PERILUNE_GOTO(after_allocating<Then>);
  }
};

struct Close {
  PERILUNE_OP {
    Thread& thread = *vm.thread;
    const Value* level = &RegisterA::at(pc, base);
    if (thread.has_to_close(level)) [[unlikely]]
      PERILUNE_GOTO(general);
    if (thread.has_open_upvalues(level)) thread.close_upvalues(level);
    PERILUNE_NEXT(Then);
  }
};

}  // namespace perilune::ops
