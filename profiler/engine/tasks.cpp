#include "profiler/engine/tasks.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "profiler/engine/zone_log.h"

namespace perilune::profiler {
namespace {

constexpr auto kOtherTasks = static_cast<TaskId>(1);

void add_to_group(Task& group, const TaskFigures& figures) {
  if (!figures.has_run) return;
  ++group.count;
  group.resumes += figures.resumes;
  group.run_ns += figures.run_ns;
  group.longest_run_ns = std::max(group.longest_run_ns, figures.longest_run_ns.get());
}

}  // namespace

Tasks::Tasks(Store& store, Tracer& tracer, Coroutine& main, StackWalk& walk)
    : store_(store), tracer_(tracer), main_(main), walk_(walk) {}

Tasks::~Tasks() { coroutines_.clear_and_dispose(std::default_delete<Coroutine>()); }

void Tasks::clear() {
  // The names stay where they are, since `by_name_` points into them.
  for (Task& group : groups_) {
    group.count = group.resumes = 0;
    group.run_ns = group.longest_run_ns = 0;
  }
  for (Coroutine& coroutine : coroutines_) {
    coroutine.figures = {};
    coroutine.yielded_at = -1;
  }
  for (WaitCounter& wait : waits_.rows()) wait = WaitCounter(wait.key);
}

TaskId Tasks::group_named(std::string_view name) noexcept {
  name = name.substr(0, kMaxNameBytes);
  if (const auto found = by_name_.find(name); found != by_name_.end()) return found->second;
  if (groups_.size() >= kMaxDistinctNames) {
    store_.losses.note(Loss::Names);
    return kOtherTasks;
  }
  try {
    by_name_.make_room();
    const std::lock_guard lock(store_.mutex);
    groups_.push_back({.name = std::string(name)});
  } catch (const std::bad_alloc&) {
    store_.losses.note(Loss::Memory);
    return kOtherTasks;
  }
  return by_name_[groups_.back().name] = static_cast<TaskId>(groups_.size() - 1);
}

TaskId Tasks::group_of(FunctionId body) noexcept {
  if (const auto found = by_body_.find(body); found != by_body_.end()) return found->second;
  try {
    return by_body_[body] = group_named(store_.functions[body].definition.label());
  } catch (const std::bad_alloc&) {
    store_.losses.note(Loss::Memory);
    return kOtherTasks;
  }
}

Coroutine* Tasks::create(FunctionId body) noexcept {
  auto* coroutine = new (std::nothrow) Coroutine;
  if (coroutine == nullptr) {
    store_.losses.note(Loss::Memory);
    return nullptr;
  }
  coroutine->number = ++last_number_;
  coroutine->task = group_of(body);
  const std::lock_guard lock(store_.mutex);
  coroutines_.push_back(*coroutine);
  return coroutine;
}

void Tasks::release(Coroutine& coroutine, Nanoseconds now) noexcept {
  end_suspended(coroutine, now);
  const std::lock_guard lock(store_.mutex);
  add_to_group(groups_[index_of(coroutine.task.get())], coroutine.figures);
  coroutines_.erase_and_dispose(coroutines_.iterator_to(coroutine),
                                std::default_delete<Coroutine>());
}

void Tasks::rename(Coroutine& coroutine, std::string_view name) noexcept {
  if (&coroutine != &main_) coroutine.task = group_named(name);
}

[[gnu::always_inline]] inline void Tasks::record_switch(const Coroutine& coroutine,
                                                        Nanoseconds now) {
  store_.ring.push({.timestamp_ns = now,
                    .value = coroutine.number,
                    .task = coroutine.task,
                    .kind = EventKind::TaskSwitch});
}

// Its exits go to the ring as its own, so that every enter has its pair.
void Tasks::end_suspended(Coroutine& coroutine, Nanoseconds now) {
  if (!coroutine.trace.is_current) return;
  const bool announces = Tracer::has_recorded_frames(coroutine);
  if (announces) record_switch(coroutine, now);
  tracer_.end_suspended_frames(coroutine, now);
  if (announces) record_switch(running_ != nullptr ? *running_ : main_, now);
}

[[gnu::always_inline]] inline void Tasks::link(Coroutine& coroutine) {
  coroutine.is_active = true;
  coroutine.resumer = running_;
  coroutine.figures.has_run = true;
  coroutine.figures.this_run_ns = 0;
  running_ = &coroutine;
}

[[gnu::always_inline]] inline void Tasks::unlink() {
  running_->is_active = false;
  running_ = running_->resumer;
}

[[gnu::always_inline]] inline void Tasks::end_wait(Coroutine& coroutine, Nanoseconds time) {
  if (coroutine.yielded_at < 0) return;
  const Nanoseconds waited =
      std::max<Nanoseconds>(time - std::exchange(coroutine.yielded_at, -1), 0);
  coroutine.suspended_ns += waited;
  WaitCounter* const wait = coroutine.waits_at;
  if (wait == nullptr) return;
  wait->count += 1;
  wait->total_ns += waited;
  if (waited > wait->max_ns) wait->max_ns = waited;
  for (OpenZone& zone : coroutine.zones) {
    add_spending(zone, {.where = {wait->key.first, wait->key.second}, .wall_ns = waited});
  }
}

bool Tasks::push(Coroutine& coroutine) {
  if (store_.traces() && !tracer_.resume(coroutine)) return false;
  link(coroutine);
  return true;
}

void Tasks::pop() {
  if (store_.traces()) tracer_.suspend(running_->resumer);
  unlink();
}

[[gnu::always_inline]] inline void Tasks::run_until(Nanoseconds time) {
  const Nanoseconds passed = time - std::exchange(settled_until_, time);
  if (passed <= 0 || running_ == nullptr || running_ == &main_) return;
  TaskFigures& figures = running_->figures;
  figures.run_ns += passed;
  figures.this_run_ns += passed;
  if (figures.this_run_ns > figures.longest_run_ns) figures.longest_run_ns = figures.this_run_ns;
}

void Tasks::settle(Nanoseconds now) {
  run_until(store_.traces() ? tracer_.traced() : store_.clock.running_at(now));
}

void Tasks::attach() noexcept {
  const Nanoseconds now = store_.clock.now();
  settle(now);
  if (!push(main_)) return;
  walk_.run({});
  const std::span entries(walk_.entries());
  if (store_.traces()) tracer_.rebuild({});
  std::size_t end = entries.size();
  for (auto section = walk_.sections().rbegin(); section != walk_.sections().rend(); ++section) {
    if (!section->coroutine->is_active) push(*section->coroutine);
    if (store_.traces() && section->coroutine == running_) {
      tracer_.rebuild(entries.subspan(section->first_entry, end - section->first_entry));
    }
    end = section->first_entry;
  }
  if (running_ != &main_) record_switch(*running_, now);
}

void Tasks::detach() noexcept {
  const Nanoseconds now = store_.clock.now();
  tracer_.skip_to(now);
  while (running_ != nullptr) {
    if (store_.traces()) tracer_.end_frames();
    pop();
    if (running_ != nullptr) record_switch(*running_, now);
  }
  if (!store_.traces()) return;
  for (Coroutine& coroutine : coroutines_) end_suspended(coroutine, now);
}

void Tasks::switch_to(Coroutine& target) noexcept {
  if (running_ == nullptr || running_ == &target) return;
  // A plain resume or yield in mode `count` calls nothing.
  const bool yields = running_->resumer == &target;
  if (store_.traces() || !store_.clock.counts_cycles() || (target.is_active && !yields)) {
    return switch_carefully(target);
  }
  const Nanoseconds now = store_.clock.now_by_cycles();
  const Nanoseconds time = store_.clock.running_at(now);
  run_until(time);
  record_switch(target, now);
  if (yields) {
    running_->yielded_at = time;
    return unlink();
  }
  end_wait(target, time);
  link(target);
  target.figures.resumes += 1;
}

[[gnu::noinline]] void Tasks::switch_carefully(Coroutine& target) noexcept {
  const Nanoseconds now = store_.clock.now();
  if (store_.traces()) tracer_.charge(now, tracer_.cost().task_switch);
  settle(now);
  record_switch(target, now);
  if (target.is_active) {
    running_->yielded_at = store_.clock.running_at(now);
    while (running_ != &target) pop();
    if (store_.traces()) tracer_.pop_closed_zones();
    return;
  }
  if (!push(target)) return;
  end_wait(target, store_.clock.running_at(now));
  target.figures.resumes += 1;
  if (store_.traces() && !target.trace.is_current) {
    walk_.run({.coroutines = 1});
    tracer_.rebuild(walk_.entries());
  }
}

void Tasks::copy_to(Profile& profile) const {
  for (const WaitCounter& wait : waits_.rows()) {
    if (wait.count == 0) continue;
    profile.waits.push_back(
        {{wait.key.first, wait.key.second}, wait.count, wait.total_ns, wait.max_ns});
  }
  profile.tasks.assign(groups_.begin(), groups_.end());
  for (const Coroutine& coroutine : coroutines_) {
    add_to_group(profile.tasks[index_of(coroutine.task.get())], coroutine.figures);
  }
}

}  // namespace perilune::profiler
