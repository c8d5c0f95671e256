// Random programs, checked against a model that simply looks at the stack at every instant.
#include <rapidcheck.h>

#include <set>

#include "profiler/recorder/increments.h"
#include "tests/profiler/engine/scripted_runtime.h"

namespace perilune::profiler {
namespace {

class RandomProgram {
 public:
  explicit RandomProgram(const Config& config, bool real_time = false) : vm(real_time) {
    for (int i = 0; i < 4; ++i) threads_.push_back(&vm.spawn("body"));
    vm.start(config);
  }

  void step(unsigned code) {
    const unsigned operand = code / 16;
    const FunctionId function = vm.id("f" + std::to_string(operand % 5));
    switch (code % 16) {
      case 0:
      case 1:
      case 2: return call(function, false);
      case 3: return call(function, vm.depth() > 0);
      case 4: return vm.depth() > 0 ? vm.leave() : void();
      case 5: return vm.depth() > 0 ? vm.leave(1 + (operand % vm.depth())) : void();
      case 6:
      case 7: return pass(1 + (operand % 3), false);
      case 8: return pass(1 + (operand % 3), true);
      case 9: return resume(*threads_[operand % threads_.size()]);
      case 10: return vm.chain.size() > 1 ? vm.yield() : void();
      case 11: return zones_.push_back(vm.open_zone("z" + std::to_string(operand % 2)));
      case 12:
        return zones_.empty() ? void() : vm.profiler.close_zone(zones_[operand % zones_.size()]);
      case 13: return void(vm.allocate(16 + operand));
      case 14: return operand % 4 == 0 ? vm.profiler.pause() : vm.profiler.resume();
      default: return replace(*threads_[operand % threads_.size()]);
    }
  }

  ScriptedRuntime vm;
  std::map<FunctionId, std::uint64_t> calls;
  std::map<FunctionId, Nanoseconds> totals;
  Nanoseconds wall = 0;

 private:
  bool is_active(ScriptedRuntime::Thread& thread) {
    return std::ranges::find(vm.chain, &thread) != vm.chain.end();
  }
  void call(FunctionId function, bool is_tail_call) {
    if (vm.profiler.collecting(Mode::Count)) ++calls[function];
    vm.call(function, is_tail_call);
  }
  void resume(ScriptedRuntime::Thread& thread) {
    if (!is_active(thread)) vm.resume(thread);
  }
  void replace(ScriptedRuntime::Thread& thread) {
    if (is_active(thread)) return;
    vm.profiler.release_coroutine(*thread.handle);
    thread = {vm.profiler.create_coroutine(vm.id("body"))};
  }
  void pass(Nanoseconds ticks, bool in_collector) {
    const Nanoseconds time = ticks * kMillisecond;
    in_collector ? vm.collect(time) : vm.work(time);
    if (!vm.profiler.collecting()) return;
    wall += time;
    std::set<FunctionId> running;
    for (const auto* thread : vm.chain)
      running.insert(thread->frames.begin(), thread->frames.end());
    for (const FunctionId function : running) totals[function] += time;
  }

  std::vector<ScriptedRuntime::Thread*> threads_;
  std::vector<ZoneToken> zones_;
};

Profile run_random(RandomProgram& program, const std::vector<unsigned>& steps) {
  for (const unsigned step : steps) program.step(step);
  program.vm.profiler.stop();
  return program.vm.profiler.snapshot();
}

unsigned pick(unsigned least, unsigned end) {
  return *rc::gen::resize(100, rc::gen::inRange(least, end));
}

std::vector<unsigned> pick_steps() {
  return *rc::gen::scale(2.0, rc::gen::container<std::vector<unsigned>>(
                                  rc::gen::resize(100, rc::gen::inRange(0U, 4096U))));
}

template <typename Property>
void check_property(Property property) {
  rc::detail::TestParams parameters;
  parameters.seed = 20'240'229;
  parameters.maxSuccess = 300;
  const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata(), parameters);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.template is<rc::detail::SuccessResult>()) << message.str();
}

TEST(Properties, FiguresMatchTheModelAndAddUp) {
  check_property([] {
    const Config config{.mode = static_cast<Mode>(pick(1, 4)),
                        .max_events = 16,
                        .max_nodes = pick(0, 2) == 0 ? pick(1, 12) : 1000};
    RandomProgram program(config);
    const Profile profile = run_random(program, pick_steps());
    RC_ASSERT(profile.wall_time_ns == program.wall);
    RC_ASSERT(time_adds_up(profile));
    RC_ASSERT(profile.tree.nodes.size() <= config.max_nodes + 1);

    const std::vector<std::int64_t> totals = profile.tree.totals(Weight::Time);
    std::set<std::pair<NodeId, FunctionId>> siblings;
    for (std::size_t i = 1; i < totals.size(); ++i) {
      const TreeNode& node = profile.tree.nodes[i];
      RC_ASSERT(index_of(node.parent) < i && totals[i] <= totals[index_of(node.parent)]);
      RC_ASSERT(siblings.emplace(node.parent, node.function).second);
    }
    Nanoseconds self = 0;
    for (const CallRecord& record : profile.records) self += record.self_ns;
    RC_ASSERT(self == totals.front());
    for (const auto& [function, total] : program.totals) {
      RC_ASSERT(record_of(profile, profile.function(function).name).total_ns == total);
    }
    for (const auto& [function, calls] : program.calls) {
      RC_ASSERT(record_of(profile, profile.function(function).name).calls == calls);
    }
  });
}

bool is_paired(const std::vector<Event>& events) {
  std::map<std::int64_t, std::vector<FunctionId>> open;
  std::int64_t coroutine = 0;
  for (const Event& event : events) {
    std::vector<FunctionId>& stack = open[coroutine];
    if (event.kind == EventKind::TaskSwitch) coroutine = event.value;
    if (event.kind == EventKind::FunctionEnter || event.kind == EventKind::ZoneEnter) {
      stack.push_back(event.function);
    } else if (event.kind == EventKind::FunctionExit || event.kind == EventKind::ZoneExit) {
      if (stack.empty() || stack.back() != event.function) return false;
      stack.pop_back();
    }
  }
  return std::ranges::all_of(open, [](const auto& entry) { return entry.second.empty(); });
}

TEST(Properties, TheRingIsBoundedOrderedAndPairedAndChangesNoTotal) {
  check_property([] {
    const std::vector<unsigned> steps = pick_steps();
    const Config config{.mode = Mode::Trace,
                        .sample_rate = pick(1, 5),
                        .max_events = 5000,
                        .max_nodes = pick(0, 2) == 0 ? pick(1, 12) : 1000};
    RandomProgram whole(config);
    const Profile profile = run_random(whole, steps);
    RC_ASSERT(profile.dropped_events == 0U);
    RC_ASSERT(is_paired(profile.events));
    RC_ASSERT(std::ranges::is_sorted(profile.events, {}, &Event::timestamp_ns));

    const std::size_t capacity = pick(1, 20);
    RandomProgram small({.mode = Mode::Trace,
                         .sample_rate = config.sample_rate,
                         .max_events = capacity,
                         .max_nodes = config.max_nodes});
    const Profile newest = run_random(small, steps);
    RC_ASSERT(newest.events.size() == std::min(capacity, profile.events.size()));
    RC_ASSERT(newest.events.size() + newest.dropped_events == profile.events.size());
    RC_ASSERT(std::equal(newest.events.rbegin(), newest.events.rend(), profile.events.rbegin()));

    RandomProgram unthinned({.mode = Mode::Trace, .max_events = 0, .max_nodes = config.max_nodes});
    const Profile all = run_random(unthinned, steps);
    RC_ASSERT(all.records == profile.records && all.tree == profile.tree &&
              all.event_counts == profile.event_counts);
  });
}

// A recorder follows the tree from outside, and frames take its changes from inside.
TEST(Properties, IncrementsAndFramesEachAddUpToTheProfile) {
  using Sums = std::map<std::vector<FunctionId>, Weights>;
  using EventStacks = std::vector<std::vector<FunctionId>>;
  const auto add_tree = [](const FlameTree& tree, Sums& sums) {
    for (std::size_t i = 1; i < tree.nodes.size(); ++i) {
      if (tree.nodes[i].self != Weights{})
        sums[tree.stack(static_cast<NodeId>(i))] += tree.nodes[i].self;
    }
  };
  const auto add_events = [](const Profile& profile, EventStacks& stacks) {
    for (const Event& event : profile.events) stacks.push_back(profile.tree.stack(event.stack));
  };
  check_property([&] {
    RandomProgram program({.mode = static_cast<Mode>(pick(1, 4)),
                           .max_events = 5000,
                           .max_nodes = pick(0, 2) == 0 ? pick(1, 12) : 1000});
    Engine& profiler = program.vm.profiler;
    Increments increments;
    Sums recorded, framed, whole;
    EventStacks recorded_events, whole_events;
    Nanoseconds wall = 0;
    const auto record = [&](bool is_last) {
      const Profile increment = increments.take(profiler, is_last).profile;
      RC_ASSERT(time_adds_up(increment));
      add_tree(increment.tree, recorded);
      add_events(increment, recorded_events);
      wall += increment.wall_time_ns;
    };
    for (const unsigned step : pick_steps()) {
      program.step(step);
      if (step % 7 == 0) record(false);
      if (step % 5 == 0) add_tree(profiler.take_tree_changes(), framed);
    }
    const Profile profile = run_random(program, {});
    record(true);
    add_tree(profiler.take_tree_changes(), framed);
    add_tree(profile.tree, whole);
    add_events(profile, whole_events);
    RC_ASSERT(wall == profile.wall_time_ns);
    RC_ASSERT((recorded == whole && framed == whole && recorded_events == whole_events));
  });
}

// A switch has a quick path that only the system's clock takes.
TEST(Properties, TheSystemsClockChangesOnlyTheTimes) {
  check_property([] {
    const std::vector<unsigned> steps = pick_steps();
    const Config config{.mode = static_cast<Mode>(pick(2, 4)), .hz = 1, .max_events = 5000};
    const auto without_times = [&](bool real_time) {
      RandomProgram program(config, real_time);
      const Profile profile = run_random(program, steps);
      RC_ASSERT(time_adds_up(profile));
      std::vector<std::uint64_t> facts;
      for (const Event& event : profile.events) {
        if (event.kind == EventKind::Sample) continue;
        facts.insert(facts.end(), {index_of(event.kind), index_of(event.function)});
      }
      for (const Task& task : profile.tasks) facts.insert(facts.end(), {task.count, task.resumes});
      return std::pair(facts, stacks_of(profile, Weight::Calls));
    };
    RC_ASSERT(without_times(true) == without_times(false));
  });
}

}  // namespace
}  // namespace perilune::profiler
