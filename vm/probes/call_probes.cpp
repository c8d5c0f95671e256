#include "vm/probes/call_probes.h"

#include "profiler/engine/quick_probes.h"

namespace perilune::probes {
namespace {

ProbeLevel level_for(const profiler::Engine& profiler) {
  if (!profiler.collecting()) return ProbeLevel::Off;
  switch (profiler.config().mode) {
    case profiler::Mode::Trace: return ProbeLevel::Trace;
    case profiler::Mode::Count: return ProbeLevel::Count;
    default: return ProbeLevel::Sample;
  }
}

// Never 0.
[[gnu::always_inline]] inline std::uint64_t caller_key(const Frame& caller, bool tail) {
  constexpr int kTailBit = 62;  // No identity has it.
  return identity_of(caller.function()) | (std::uint64_t{tail} << kTailBit);
}

}  // namespace

void CallProbes::follow_profiler() {
  const ProbeLevel level = level_for(profiler_);
  vm_.trace.position_offset = VmStack::position_offset(vm_.activation);
  inside_ = vm_.activation != nullptr;
  system_thread_ = pthread_self();
  if (level != vm_.probe_level) vm_.set_probes(level != ProbeLevel::Off ? this : nullptr, level);
  vm_.trace.store = profiler_.quick_store();
  if (level != ProbeLevel::Off || compile_depth_ == 0) return;
  // The end of this compilation will not be reported.
  compile_depth_ = 1;
  compiled();
}

bool CallProbes::last_ran_on_this_thread() const {
  return pthread_equal(system_thread_, pthread_self()) != 0;
}

void CallProbes::sample(Thread& /*thread*/) {
  session_.follow_process();
  profiler_.take_sample();
  lines_.keep_recent();
}

void CallProbes::activated(const Activation& activation) {
  const bool was_pending = profiler_.sample_pending();
  if (activation.outer == nullptr) {
    inside_ = true;
    profiler_.note_entry();
    system_thread_ = pthread_self();
  }
  if (vm_.probe_level < ProbeLevel::Count) return;
  if (vm_.probe_level == ProbeLevel::Trace)
    vm_.trace.position_offset = VmStack::position_offset(&activation);
  if (!activation.resumed) return;
  if (profiler::Coroutine* coroutine = stack_.coroutine_of(*activation.thread)) {
    profiler_.switch_to(*coroutine, was_pending);
  }
}

// That of the innermost line of the user's own code, or else of the innermost line.
[[gnu::always_inline]] inline profiler::WaitCounter* CallProbes::wait_counter(
    const Thread& thread) {
  profiler::WaitCounter* innermost = nullptr;
  for (const Frame* frame = thread.frame; frame != thread.frames; --frame) {
    if (!frame->is_lua()) continue;
    Prototype& prototype = frame->prototype();
    const std::size_t hash = reinterpret_cast<std::uintptr_t>(frame->pc) / sizeof(Instruction);
    if (recent_yields_[hash].pc != frame->pc || recent_yields_[hash].identity != prototype.identity)
        [[unlikely]] {
      recent_yields_.note_miss();
      const profiler::SourceLine where{
          stack_.function_of(prototype),
          static_cast<std::uint32_t>(std::max(prototype.line_of(frame->pc), 0))};
      recent_yields_[hash] = {frame->pc, prototype.identity, &profiler_.wait_counter(where),
                              profiler_.is_own(where.function)};
    }
    const RecentYield& recent = recent_yields_[hash];
    if (recent.is_own) return recent.counter;
    if (innermost == nullptr) innermost = recent.counter;
  }
  return innermost;
}

void CallProbes::deactivating(const Activation& activation) {
  const bool was_pending = profiler_.sample_pending();
  if (activation.outer == nullptr) {
    inside_ = false;
    profiler_.note_crossing();
  }
  if (vm_.probe_level < ProbeLevel::Count) return;
  const bool is_over = !activation.resumed || activation.thread->status != Status::Yield;
  if (vm_.probe_level == ProbeLevel::Trace) {
    if (is_over) profiler_.exit(std::max(activation.first_frame, 1U) + vm_.trace.position_offset);
    vm_.trace.position_offset = VmStack::position_offset(activation.outer);
  }
  if (!activation.resumed) return;
  if (profiler::Coroutine* yielder = is_over ? nullptr : stack_.coroutine_of(*activation.thread)) {
    yielder->waits_at = wait_counter(*activation.thread);
  }
  if (profiler::Coroutine* resumer = stack_.coroutine_of(activation.outer)) {
    profiler_.switch_to(*resumer, was_pending);
  }
  if (is_over) stack_.release_coroutine(*activation.thread);
}

void CallProbes::raised(Thread& /*thread*/) {
  if (vm_.probe_level < ProbeLevel::Count) return;
  const Place place = stack_.innermost_place();
  const bool in_lua = place.where.function != profiler::FunctionId::None;
  profiler_.runtime_error(in_lua ? place.where.function : place.function, place.where.line);
}

void CallProbes::compiling(std::string_view text) {
  profiler_.note_compiling(text);
  if (compile_depth_++ != 0) return;
  compiler_zone_ = profiler_.open_zone(profiler::FunctionId::Compiler);
  heap_.set_compiling(true);
}

void CallProbes::compiled() {
  if (compile_depth_ == 0 || --compile_depth_ != 0) return;
  profiler_.close_zone(compiler_zone_);
  heap_.set_compiling(false);
}

[[gnu::always_inline]] inline CallProbes::RecentEdge& CallProbes::slot_of(std::uint64_t caller,
                                                                          std::uint64_t callee) {
  constexpr std::uint64_t kSpread = 0x9e3779b97f4a7c15;
  return recent_edges_[(((caller * 129) + callee) * kSpread) >> (64 - kEdgeBits)];
}

profiler::CallCounter& CallProbes::call_counter(const Frame* caller, const Value& callee,
                                                bool tail) {
  if (caller == nullptr) [[unlikely]]
    return find_counter(caller, callee, tail);
  const std::uint64_t from = caller_key(*caller, tail);
  const std::uint64_t to = identity_of(callee);
  const RecentEdge& recent = slot_of(from, to);
  if (recent.caller != from || recent.counter->key != to) [[unlikely]] {
    return find_counter(caller, callee, tail);
  }
  return *recent.counter;
}

[[gnu::noinline]] profiler::CallCounter& CallProbes::find_counter(const Frame* caller,
                                                                  const Value& callee, bool tail) {
  const auto from = caller != nullptr ? stack_.function_of(*caller) : profiler::FunctionId::None;
  const bool has_caller = from != profiler::FunctionId::None;
  // A function that profiles don't show, such as `zone`, calls on behalf of its own caller.
  if (!has_caller && caller != nullptr && caller != vm_.thread->frames && (caller - 1)->is_lua() &&
      !callee.is_native()) {
    return call_counter(caller - 1, callee, tail);
  }
  const profiler::FunctionId to = stack_.function_of(callee, caller);
  profiler::CallCounter& counter =
      to == profiler::FunctionId::None
          ? stack_.natives().hidden_counter(native_function_of(callee))
          : profiler_.call_counter(has_caller ? from : stack_.innermost_function(), to, tail);
  counter.key = identity_of(callee);
  if (has_caller) {
    const std::uint64_t key = caller_key(*caller, tail);
    recent_edges_.note_miss();
    slot_of(key, counter.key) = {key, &counter};
  }
  return counter;
}

void CallProbes::closure_created(Prototype& prototype) {
  profiler_.closure_created(stack_.function_of(prototype));
}

void CallProbes::thunk_forced(const Value& body) {
  const profiler::FunctionId function = stack_.function_of(body, nullptr);
  profiler_.thunk_forced(function != profiler::FunctionId::None ? function
                                                                : profiler::FunctionId::Other);
}

// The interpreter does most Lua calls itself, so the common case here is a builtin that Lua calls.
void CallProbes::entered(Thread& thread) {
  const Frame& frame = *thread.frame;
  const Value& callee = frame.function();
  const auto* const native = callee.tag == Tag::LightFunction
                                 ? stack_.natives().recent_description(native_function_of(callee))
                                 : nullptr;
  if (native == nullptr || native->id == profiler::FunctionId::None || frame.flags != 0 ||
      !(&frame - 1)->is_lua() || vm_.trace.store == nullptr) [[unlikely]] {
    return enter_any(thread);
  }
  const CallCost& extra = extra_costs_[static_cast<std::size_t>(native->kind)];
  const profiler::StackPosition position = thread.depth() + vm_.trace.position_offset;
  profiler_.add_probe_cost(extra.before);
  if (!profiler::enter_quickly<&profiler::ProfileClock::now_by_cycles>(*vm_.trace.store, native->id,
                                                                       position)) [[unlikely]] {
    profiler_.enter(native->id, position);
  }
  profiler_.add_probe_cost(extra.inside);
}

[[gnu::noinline]] void CallProbes::enter_any(Thread& thread) {
  const Frame& frame = *thread.frame;
  const Frame& caller = *(&frame - 1);
  const bool is_tail_call = (frame.flags & Frame::kTailCalled) != 0;
  CallKind kind = is_tail_call ? CallKind::Tail : CallKind::Lua;
  profiler::FunctionId function{};
  if (frame.is_lua()) {
    function = stack_.function_of(frame.prototype());
  } else {
    const bool is_closure = frame.function().tag == Tag::NativeClosure;
    if (is_closure) function = stack_.function_of(frame);
    const auto& native = stack_.natives().describe(native_function_of(frame.function()), &caller);
    if (!is_closure) function = native.id;
    // The interpreter takes its shortcuts only in calls from Lua.
    kind = caller.is_lua() ? native.kind : CallKind::Callback;
  }
  if (function == profiler::FunctionId::None) return;
  const CallCost extra = extra_costs_[static_cast<std::size_t>(kind)];
  profiler_.add_probe_cost(extra.before);
  profiler_.enter(function, thread.depth() + vm_.trace.position_offset, is_tail_call);
  profiler_.add_probe_cost(extra.inside);
}

void CallProbes::leaving(Thread& thread) {
  profiler_.exit(thread.depth() + vm_.trace.position_offset);
}

void CallProbes::unwinding(Thread& thread, std::uint32_t depth) {
  if (vm_.activation != nullptr && vm_.activation->thread == &thread) {
    profiler_.exit(std::max(depth + 1, vm_.activation->first_frame) + vm_.trace.position_offset);
  } else if (thread.resume_entry == nullptr) {
    stack_.release_coroutine(thread);
  }
}

}  // namespace perilune::probes
