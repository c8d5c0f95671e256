// Everything that the threads of one Lua state share.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "runtime/entry.h"
#include "runtime/intrinsics.h"
#include "runtime/memory/collector.h"
#include "runtime/memory/heap.h"
#include "runtime/metamethod.h"
#include "runtime/probes.h"
#include "runtime/string_table.h"
#include "runtime/table/shape.h"
#include "runtime/table/table.h"
#include "runtime/thread.h"
#include "runtime/userdata.h"

namespace perilune {

// Executes the instruction at `pc`, and goes on to the following ones. See
// vm/interpreter/handlers/handler.h.
using Handler = Instruction* (*)(Vm& vm, Instruction* pc, Value* base);

// State that a higher layer keeps with the VM.
struct Attachment {
  // Called by `lua_close` after the last finalizer, while all objects still exist.
  void (*close)(Vm& vm, void* data) = nullptr;
  void* data = nullptr;
  // Called at the start of a full collection that was asked for, or that lack of memory forced.
  void (*drop_caches)(Vm& vm, void* data) = nullptr;
  // For the profiler: called by `lua_close` before it does anything else.
  void (*begin_closing)(void* data) = nullptr;
};

struct Vm {
  enum Attention : std::uint8_t {
    kSampleDue = 1,
    kHandlersStale = 2,
    kWatched = 4,  // stays set while hooks or probes want every return
  };

  explicit Vm(Allocator allocator);

  // The table of handlers in use, by op. Swapping it is how the interpreter gets probes, hooks and
  // interruptions without testing for them.
  std::atomic<const Handler*> handlers = nullptr;
  Thread* thread = nullptr;  // the running one, or the main one if none is
  std::atomic<std::uint8_t> attention = 0;
  ProbeLevel probe_level = ProbeLevel::Off;
  bool hooked = false;  // `handlers` were chosen for a thread with hooks
  bool counts_lines = false;
  std::atomic<bool> is_summoned = false;    // by perilune-attach, which writes it from outside
  const Handler* usual_handlers = nullptr;  // those for when there is no hook or interruption
  Heap heap;
  Collector collector;
  Intrinsics intrinsics;
  std::array<Table*, kTypeCount> type_metatables{};
  std::array<String*, kTypeCount> type_names{};
  std::array<String*, kMetamethodCount> metamethod_names{};
  StringTable strings;

  Entry* entry = nullptr;
  Activation* activation = nullptr;  // null while the host is outside the VM
  int nesting = 0;
  Status thrown = Status::Ok;
  Value error = kNil;  // between being raised and being caught

  Thread* main_thread = nullptr;
  Value registry = kNil;
  Value memory_message = kNil;
  std::uint64_t prototypes_made = 0;
  bool closing = false;
  bool finalizing = false;

  NativeFunction panic = nullptr;
  void (*warn)(void* context, const char* message, int continues) = nullptr;
  void* warn_context = nullptr;

  // Set by the interpreter: a table whose every handler attends to `attention`, and the `pc` of
  // frames that are not Lua's.
  const Handler* trap_handlers = nullptr;
  Instruction* native_pc = nullptr;

  TraceAccess trace;
  Probes* probes = nullptr;  // null exactly when the level is Off
  LineProbes* line_probes = nullptr;
  profiler::CallCounter no_counter;            // what call sites hold until they are counted
  NativeFunction sampled_intrinsic = nullptr;  // from one handler to the next
  Attachment profiler;
  Attachment libraries;
  Attachment visitors;
  void (*answer_summons)(Vm& vm) = nullptr;  // called where a hook could be
  ShapeTree shapes;

  // Has the interpreter stop before its next instruction. Safe from any thread or signal handler.
  void interrupt(Attention reason) {
    attention.fetch_or(reason);
    handlers.store(trap_handlers);
  }
  void request_sample() { interrupt(kSampleDue); }
  bool sample_due() const {
#ifdef PERILUNE_NO_PROBES
    return false;
#else
    return (attention.load(std::memory_order_relaxed) & kSampleDue) != 0;
#endif
  }
  bool counts_calls() const {
#ifdef PERILUNE_NO_PROBES
    return false;
#else
    return probe_level >= ProbeLevel::Count;
#endif
  }
  // The `pc` of the running frame is up to date.
  void take_due_sample() {
    if (sample_due()) [[unlikely]]
      take_sample();
  }
  void take_sample();
  // `probes` is null exactly for Off. This takes effect at the next instruction.
  void set_probes(Probes* new_probes, ProbeLevel level);

  // Adds to the work of the running line. See runtime/code/line_counts.h.
  void charge(std::uint64_t amount) const {
    if (counts_lines) [[unlikely]] {
      if (amount != 0) charge_running_line(amount);
    }
  }
  void charge_running_line(std::uint64_t amount) const;

  void run_thread(Thread& next) {
    thread = &next;
    if (hooked || next.hook_mask.load(std::memory_order_relaxed) != 0) [[unlikely]]
      interrupt(kHandlersStale);
  }

  String* name_of(Metamethod which) const { return metamethod_names[static_cast<int>(which)]; }
  Table* metatable_of(const Value& value) const {
    if (value.is_table()) return value.table()->metatable;
    if (value.tag == Tag::Userdata) return value.userdata()->metatable;
    return type_metatables[static_cast<int>(type_of(value))];
  }
  // Null if it is nil, or there is no metatable.
  const Value* find_metamethod(const Table* metatable, Metamethod which) const {
    if (!may_define(metatable, bit_of(which))) return nullptr;
    const Value* found = metatable->find(name_of(which));
    return found == nullptr || found->is_nil() ? nullptr : found;
  }
  const Value* find_metamethod(const Value& value, Metamethod which) const {
    return find_metamethod(metatable_of(value), which);
  }
  // For any type. Raises when memory runs out.
  void set_metatable(const Value& value, Table* metatable);
};

}  // namespace perilune
