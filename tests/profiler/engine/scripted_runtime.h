// A runtime whose every step is dictated by a test. It calls the probes as a real one must.
#pragma once

#include <gtest/gtest.h>

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "profiler/engine/engine.h"
#include "tests/profiler/engine/test_clock.h"

namespace perilune::profiler {

class ScriptedRuntime final : public Runtime {
 public:
  struct Thread {
    Coroutine* handle = nullptr;
    std::vector<FunctionId> frames{};
  };

  explicit ScriptedRuntime(bool real_time = false)
      : profiler(*this, {.allocation_types = {"block"},
                         .gc_phases = {"full"},
                         .clock = real_time ? nullptr : &clock}) {}

  void start(const Config& config) { ASSERT_TRUE(profiler.start(config).ok()); }

  // Names that start with a capital are builtins.
  FunctionId id(const std::string& name) {
    const bool is_builtin = name[0] >= 'A' && name[0] <= 'Z';
    return profiler.define(
        {.kind = is_builtin ? FunctionKind::Builtin : FunctionKind::Script, .name = name});
  }

  void call(const std::string& name) { call(id(name), false); }
  void call(FunctionId function, bool is_tail_call) {
    profiler.take_sample();
    if (profiler.collecting(Mode::Count))
      profiler.call_counter(top(), function, is_tail_call).add();
    if (is_tail_call) frames().pop_back();
    frames().push_back(function);
    if (profiler.collecting(Mode::Trace)) profiler.enter(function, depth(), is_tail_call);
  }
  // More than one is what an error does.
  void leave(std::uint32_t count = 1) {
    profiler.take_sample();
    if (profiler.collecting(Mode::Trace)) profiler.exit(depth() - count + 1);
    frames().resize(depth() - count);
  }
  void work(Nanoseconds time) { clock.advance(profiler, time); }
  void block(Nanoseconds time) { clock.advance(profiler, time, false); }
  void run(const std::string& name, Nanoseconds time) {
    call(name);
    work(time);
    leave();
  }

  Thread& spawn(const std::string& body) {
    return threads_.emplace_back(profiler.create_coroutine(id(body)));
  }
  void resume(Thread& thread) {
    profiler.take_sample();
    chain.push_back(&thread);
    announce_switch();
  }
  void yield() {
    profiler.take_sample();
    chain.pop_back();
    announce_switch();
  }

  const void* allocate(std::size_t bytes) {
    const void* block = reinterpret_cast<const void*>(++blocks_ * 16);
    if (!profiler.collecting() || !profiler.config().track_allocations) return block;
    if (!gap_) gap_ = profiler.allocation_gap();
    SiteCounter* site = nullptr;
    if (profiler.collecting(Mode::Count)) {
      site = &profiler.site_counter(top(), {top(), 1}, TypeId{});
      site->add(bytes);
    }
    gap_ = bytes <= *gap_ ? *gap_ - bytes : profiler.allocated(site, TypeId{}, block, bytes, *gap_);
    return block;
  }
  void collect(Nanoseconds time) {
    if (profiler.collecting()) profiler.begin_gc_pause();
    work(time);
    if (profiler.collecting()) profiler.end_gc_pause(0);
  }
  ZoneToken open_zone(std::string_view name) {
    return profiler.open_zone(profiler.define_zone(name));
  }

  std::vector<FunctionId>& frames() { return chain.back()->frames; }
  std::uint32_t depth() { return static_cast<std::uint32_t>(frames().size()); }

  void walk_stack(StackWalk& walk) override {
    if (time_of_walk > 0) work(time_of_walk);
    if (rest_after_walk > 0) profiler.rest_until(steady_now() + rest_after_walk);
    for (auto thread = chain.rbegin(); thread != chain.rend(); ++thread) {
      Coroutine* handle = *thread == &main_ ? &profiler.main_coroutine() : (*thread)->handle;
      if (!walk.begin_coroutine(handle)) return;
      for (auto i = static_cast<std::uint32_t>((*thread)->frames.size()); i > 0; --i) {
        ++frames_walked;
        if (!walk.add_frame((*thread)->frames[i - 1], i, 1)) return;
      }
    }
  }

  TestClock clock;
  Engine profiler;
  std::vector<Thread*> chain{&main_};
  std::uint64_t frames_walked = 0;
  Nanoseconds time_of_walk = 0;
  Nanoseconds rest_after_walk = 0;

 private:
  FunctionId top() { return frames().empty() ? FunctionId::Root : frames().back(); }
  void announce_switch() {
    Coroutine* handle = chain.size() == 1 ? &profiler.main_coroutine() : chain.back()->handle;
    if (handle != nullptr && profiler.collecting(Mode::Count)) profiler.switch_to(*handle);
  }

  Thread main_;
  std::deque<Thread> threads_;
  std::uintptr_t blocks_ = 0;
  std::optional<std::size_t> gap_;
};

}  // namespace perilune::profiler
