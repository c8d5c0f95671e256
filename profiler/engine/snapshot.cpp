// The part of Engine that copies the store into a Profile.
#include <algorithm>

#include "profiler/core/notes.h"
#include "profiler/engine/engine.h"
#include "profiler/system/threads.h"

namespace perilune::profiler {
namespace {

NodeId add_child(Profile& profile, NodeId parent, FunctionId function) {
  profile.tree.nodes.push_back({.function = function, .parent = parent});
  return static_cast<NodeId>(profile.tree.nodes.size() - 1);
}

// `profile` still has a record for each function, at its id.
void charge_copy(Profile& profile, NodeId id, Times times) {
  TreeNode& node = profile.tree.nodes[index_of(id)];
  node.self[Weight::Time] += times.wall;
  node.self[Weight::Cpu] += times.cpu;
  profile.records[index_of(node.function)].self_ns += times.wall;
  profile.records[index_of(node.function)].cpu_self_ns += times.cpu;
  std::vector<FunctionId> functions = profile.tree.stack(id);
  std::ranges::sort(functions);
  functions.erase(std::unique(functions.begin(), functions.end()), functions.end());
  for (const FunctionId function : functions) {
    if (function == FunctionId::Truncated && function != node.function) continue;
    profile.records[index_of(function)].total_ns += times.wall;
    profile.records[index_of(function)].cpu_total_ns += times.cpu;
  }
}

void charge_line(Profile& profile, SourceLine where, Times times) {
  const auto line = std::ranges::find(profile.lines, where, &LineRecord::where);
  if (line == profile.lines.end()) return;
  line->self_ns += times.wall;
  line->cpu_self_ns += times.cpu;
}

// Of the whole tree, also where `profile` has only its changes.
Nanoseconds time_in(const Profile& profile, const TreeFollower* follower) {
  Nanoseconds sum = follower != nullptr ? follower->earlier_ns() : 0;
  for (const TreeNode& node : profile.tree.nodes) sum += node.self[Weight::Time];
  return sum;
}

// The figures were read one by one while the program ran, and open calls have no duration yet.
void tidy_records(Profile& profile, Nanoseconds all) {
  for (CallRecord& record : profile.records) {
    record.self_ns = std::min(record.self_ns, all);
    record.total_ns = std::clamp(record.total_ns, record.self_ns, all);
    if (record.calls == 0 || profile.mode != Mode::Trace) {
      record.min_ns = record.max_ns = 0;
      continue;
    }
    const Nanoseconds mean = record.total_ns / static_cast<Nanoseconds>(record.calls);
    record.min_ns = std::min(record.min_ns, mean);
    record.max_ns = std::max(record.max_ns, mean);
  }
  std::erase_if(profile.records, [](const CallRecord& record) {
    return record.function == FunctionId::Root || record == CallRecord{.function = record.function};
  });
}

}  // namespace

void Engine::copy_functions_to(Profile& profile) const {
  const bool counts = config().mode >= Mode::Count;
  profile.functions.clear();
  profile.functions.reserve(store_.functions.entries().size());
  profile.records.reserve(store_.functions.entries().size());
  for (const FunctionEntry& entry : store_.functions.entries()) {
    profile.functions.push_back(entry.definition);
    // In this order, a call that ends meanwhile is not counted twice.
    Nanoseconds total = entry.total_ns;
    if (entry.holder.get() != nullptr) total += tracer_.traced() - entry.active_since;
    profile.records.push_back({.function = entry.id,
                               .calls = counts ? entry.zone_entries.get() : 0,
                               .self_ns = entry.self_ns,
                               .total_ns = total,
                               .cpu_self_ns = entry.cpu_self_ns,
                               .cpu_total_ns = entry.cpu_total_ns,
                               .min_ns = entry.min_ns,
                               .max_ns = entry.max_ns,
                               .closures_created = entry.closures_created,
                               .compiled_ns = entry.compiled_ns});
    profile.event_counts[index_of(EventKind::ClosureCreated)] += entry.closures_created;
  }
}

void Engine::copy_tree_to(Profile& profile, TreeFollower* follower) const {
  const std::deque<CallTree::Node>& nodes = store_.tree.nodes();
  if (follower == nullptr) {
    profile.tree.nodes.clear();
    profile.tree.nodes.reserve(nodes.size() + 1);
    for (const CallTree::Node& from : nodes) {
      const NodeId parent = from.parent != nullptr ? from.parent->id : NodeId::Root;
      profile.tree.nodes.push_back({from.function, parent, store_.tree.weights_of(from)});
    }
    return;
  }
  profile.tree = follower->take(store_);
  profile.tree.nodes.front().self = store_.tree.weights_of(nodes.front());
  const auto place = [&](auto& rows) {
    for (auto& row : rows) row.stack = follower->place(nodes[index_of(row.stack)], profile.tree);
  };
  place(profile.events);
  place(profile.gc.recent);
  place(profile.gc.longest);
}

void Engine::copy_time_to(Snapshot& snapshot, const SnapshotOptions& options) const {
  Profile& profile = snapshot.profile;
  const Times running = store_.clock.running();
  profile.wall_time_ns = running.wall;
  // The last ticks may have guessed a little high.
  profile.cpu_time_ns = std::max(running.cpu, sampler_.charged_cpu_ns());
  if (config().mode == Mode::Metrics) return;

  Sampler::Remainder owed = sampler_.remainder();
  const CallTree::Node* last_node = owed.last_node;
  profile.overhead_ns = sampler_.probe_ns();
  profile.put_aside_ns = sampler_.put_aside_ns();
  if (store_.traces()) {
    const Nanoseconds charged_until =
        collecting() ? store_.clock.running_at(tracer_.last_charge()) : running.wall;
    profile.overhead_ns = std::max<Nanoseconds>(charged_until - tracer_.traced(), 0);
    owed.times = {.wall = std::max<Nanoseconds>(running.wall - charged_until, 0)};
    last_node = &tracer_.cursor();
  }
  copy_tree_to(profile, options.follower);
  NodeId node = options.follower != nullptr ? options.follower->place(*last_node, profile.tree)
                                            : last_node->id;

  snapshot.owed_ns = owed.times.wall;
  if (options.with_owed_time && owed.times.wall > 0) {
    const bool is_stuck = collecting() && owed.times.wall > kUnfinishedAfter;
    if (store_.traces()) {
      if (is_stuck && node != NodeId::Root) {
        node = add_child(profile, node, FunctionId::UnfinishedCall);
      }
    } else if (is_stuck && sample_pending()) {
      node = runtime_.is_inside() ? add_child(profile, NodeId::Root, FunctionId::UnfinishedCall)
                                  : NodeId::Root;
    } else if (!owed.has_sample) {
      node = add_child(profile, node, unsampled_);
    } else {
      charge_line(profile, owed.last_line, owed.times);
    }
    charge_copy(profile, node, owed.times);
  }

  Weights& outside = profile.tree.nodes.front().self;
  profile.outside_ns = outside[Weight::Time];
  outside = {};
  profile.wall_time_ns =
      time_in(profile, options.follower) + profile.overhead_ns + profile.outside_ns;
}

Figures Engine::figures_of(const Config& config) const {
  Figures figures =
      Figures::of(config.mode, config.track_allocations, config.live_heap, config.line_counts);
  for (const auto& [figure, best] : setup_.limits)
    figures[figure] = std::min(figures[figure], best);
  if (has_waits_) figures[Figure::Waits] = figures[Figure::Tasks];
  if (has_jit_) figures[Figure::Compiled] = figures[Figure::Time];
  return figures;
}

Snapshot Engine::observe(const SnapshotOptions& options) const {
  Snapshot snapshot;
  Profile& profile = snapshot.profile;
  profile.vm = setup_.vm;
  if (state_ == State::Unused) return snapshot;
  profile.program = setup_.program;
  profile.allocation_types = setup_.allocation_types;
  profile.gc_phases = setup_.gc_phases;
  if (options.with_frames) {
    for (const Companion* companion : companions_) companion->add_frames_to(profile);
  }

  Lock lock(store_.mutex);
  const Config& settings = config();
  snapshot.generation = generation_;
  profile.mode = settings.mode;
  profile.figures = store_.figures;
  profile.hz = static_cast<std::uint32_t>(settings.hz);
  profile.sample_rate = store_.traces() ? static_cast<std::uint32_t>(settings.sample_rate) : 1;
  profile.start_unix_ns = store_.clock.start_unix_ns();
  profile.samples = sampler_.samples();
  profile.gc = gc_.figures();

  if (options.with_events) {
    EventRing::Contents contents = store_.ring.read(options.first_event);
    profile.events = std::move(contents.events);
    profile.dropped_events = contents.dropped;
    if (contents.dropped > 0 && options.follower == nullptr)
      profile.outline = store_.outline.events();
  } else {
    const std::uint64_t pushed = store_.ring.pushed();
    profile.omitted_events = std::min<std::uint64_t>(pushed, store_.ring.capacity());
    profile.dropped_events = pushed - profile.omitted_events;
  }
  copy_functions_to(profile);
  counts_.copy_to(profile);
  profile.repeated_compiles = compiled_.repeats();
  allocations_.copy_to(profile);
  sampler_.copy_lines_to(profile);
  tasks_.copy_to(profile);
  zones_.log().copy_to(profile);
  if (options.with_owed_time) zones_.log().add_note_on_overdue(profile);
  copy_time_to(snapshot, options);
  if (!options.with_owed_time) profile.stretch.unfinished_ns = unfinished_ns();
  tidy_records(profile, time_in(profile, options.follower));
  if (settings.mode < Mode::Count) profile.event_counts = {};
  profile.workers = {{.name = worker_name_,
                      .process_id = process_id(),
                      .samples = profile.samples,
                      .wall_time_ns = profile.wall_time_ns,
                      .cpu_time_ns = profile.cpu_time_ns,
                      .heap_floors = gc_.heap_floors()}};
  if (heap_) profile.heaps = {heap_};

  for (std::string& text : settings.warnings()) profile.notes.push_back({true, std::move(text)});
  Losses losses = store_.losses;
  if (store_.ring.capacity() < settings.max_events) losses.note(Loss::Events);
  losses.add_warnings(profile.notes);
  profile.notes.insert(profile.notes.end(), notes_.begin(), notes_.end());
  const bool samples_time = settings.mode == Mode::Sample || settings.mode == Mode::Count;
  if (samples_time && profile.samples == 0 && options.with_owed_time) {
    const char* advice = store_.figures.has(Figure::Gc) ? "; mode trace times every call" : "";
    profile.notes.push_back({.text = std::string(kTooShortToSample) + advice});
  }
  lock.unlock();
  for (const Companion* companion : companions_) companion->complete(profile, options);
  return snapshot;
}

}  // namespace perilune::profiler
