#include "profiler/engine/zone_log.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "profiler/analysis/narrowing/prune.h"

namespace perilune::profiler {
namespace {

constexpr std::size_t kMostSpendings = 256;
// Trees get the second limit once all that are kept have the third.
constexpr std::size_t kNodesOfRun = 200, kNodesOfCrowdedRun = 8, kNodesOfAllRuns = 100'000;
constexpr Nanoseconds kRecentPeriod = 500'000'000;
constexpr std::size_t kRecentPeriods = 4;

FlameTree tree_from(FunctionId zone, const std::vector<ZoneSpending>& spent) {
  TreeBuilder builder;
  std::vector<FunctionId> stack;
  for (const ZoneSpending& spending : spent) {
    if (spending.node == nullptr) continue;
    stack.clear();
    for (const CallTree::Node* node = spending.node; node->parent != nullptr; node = node->parent) {
      stack.push_back(node->function);
    }
    const auto outermost = std::find(stack.rbegin(), stack.rend(), zone);
    NodeId node = NodeId::Root;
    for (auto each = outermost != stack.rend() ? outermost : stack.rbegin(); each != stack.rend();
         ++each) {
      node = builder.child(node, *each);
    }
    builder.self(node)[Weight::Time] += spending.wall_ns;
    builder.self(node)[Weight::Cpu] += spending.cpu_ns;
  }
  return std::move(builder).finish();
}

}  // namespace

ZoneDetails& details_of(OpenZone& zone) {
  if (!zone.details) zone.details = std::make_unique<ZoneDetails>();
  return *zone.details;
}

void add_spending(OpenZone& zone, const ZoneSpending& spending) noexcept try {
  if (zone.began < 0) return;
  ZoneDetails& details = details_of(zone);
  if (spending.node != nullptr) {
    const bool is_collector = spending.node->function == FunctionId::GarbageCollector;
    (is_collector ? details.gc_ns : details.sampled_ns) += spending.wall_ns;
  }
  const auto same = std::ranges::find_if(details.spent, [&](const ZoneSpending& earlier) {
    return earlier.node == spending.node && earlier.where == spending.where;
  });
  if (same != details.spent.end()) {
    same->wall_ns += spending.wall_ns;
    same->cpu_ns += spending.cpu_ns;
  } else if (details.spent.size() < kMostSpendings) {
    details.spent.push_back(spending);
  } else {
    ZoneSpending& least = *std::ranges::min_element(details.spent, {}, &ZoneSpending::wall_ns);
    if (least.wall_ns < spending.wall_ns) least = spending;
  }
} catch (const std::bad_alloc&) {
  // The run is described with less detail.
}

ZoneLog::Name& ZoneLog::name_of(FunctionId zone) {
  if (last_name_ != nullptr && last_name_->figures.zone == zone) return *last_name_;
  if (names_.size() >= kMostNames && !names_.contains(zone)) {
    store_.losses.note(Loss::ZoneFigures);
    zone = FunctionId::Other;
  }
  auto found = names_.find(zone);
  if (found == names_.end()) {
    found = names_.try_emplace(zone, std::make_unique<Name>(Name{{zone}, {}, {}})).first;
  }
  return *(last_name_ = found->second.get());
}

void ZoneLog::add(const OpenZone& zone, const Coroutine& owner, Nanoseconds now) noexcept try {
  const Nanoseconds duration = std::max<Nanoseconds>(store_.clock.running_at(now) - zone.began, 0);
  const Nanoseconds gc = zone.details ? std::min(zone.details->gc_ns, duration) : 0;
  Nanoseconds suspended = owner.suspended_ns - zone.suspended_before;
  if (owner.number != 0 && store_.figures[Figure::Zones] != Accuracy::Exact) {
    suspended = duration - gc - (zone.details ? zone.details->sampled_ns : 0);
  }
  suspended = std::clamp<Nanoseconds>(suspended, 0, duration - gc);
  const Nanoseconds held_up =
      std::min(store_.hogging_ns - owner.hogging_ns - zone.others_hogging_before, suspended);
  const Nanoseconds rank = ZoneRun::rank_of(duration, held_up);

  const std::lock_guard lock(store_.mutex);
  Name& name = name_of(zone.function);
  name.figures.durations.add(duration);
  name.figures.gc_ns += gc;
  name.figures.suspended_ns += suspended;
  const bool is_slow =
      name.slowest.size() < ZoneRun::kSlowestOfZone || rank > name.slowest.back().rank();
  const Nanoseconds period = now / kRecentPeriod;
  const bool is_slow_of_late = !store_.config.record.empty() &&
                               (name.recent.empty() || name.recent.rbegin()->first != period ||
                                rank > name.recent.rbegin()->second.rank());
  if (!is_slow && !is_slow_of_late) return;
  keep(name, zone, {name.figures.zone, {}, now - duration, duration, gc, suspended, held_up},
       is_slow_of_late ? period : -1);
} catch (const std::bad_alloc&) {
  store_.losses.note(Loss::Memory);
}

void ZoneLog::describe(const OpenZone& zone, ZoneRun& run) const {
  run.where = zone.opened_at;
  if (!zone.details) return;
  run.text = zone.details->text;
  std::map<std::pair<FunctionId, std::uint32_t>, Nanoseconds> by_line;
  // A line that explains less than a tenth says no more than the opening one.
  Nanoseconds most = run.duration_ns / 10;
  for (const auto& [node, where, wall, cpu] : zone.details->spent) {
    const Nanoseconds time = by_line[{where.function, where.line}] += wall;
    if (where.line == 0 || time <= most) continue;
    most = time;
    run.where = where;
  }
  const FlameTree tree = tree_from(zone.function, zone.details->spent);
  std::vector<double> scores;
  score_nodes(tree, std::array{Weight::Time}, scores);
  const bool is_crowded = kept_nodes_ > kNodesOfAllRuns;
  run.tree = prune_tree(tree, scores, is_crowded ? kNodesOfCrowdedRun : kNodesOfRun).tree;
}

// `period` is negative unless it is the slowest of that one.
void ZoneLog::keep(Name& name, const OpenZone& zone, ZoneRun run, Nanoseconds period) {
  describe(zone, run);
  const auto replace = [this](ZoneRun& old, const ZoneRun& with) {
    kept_nodes_ += with.tree.nodes.size() - old.tree.nodes.size();
    old = with;
  };
  if (period >= 0) {
    replace(name.recent[period], run);
    if (name.recent.size() > kRecentPeriods) {
      replace(name.recent.begin()->second, {});
      name.recent.erase(name.recent.begin());
    }
  }
  if (name.slowest.size() < ZoneRun::kSlowestOfZone) name.slowest.emplace_back();
  if (run.rank() < name.slowest.back().rank()) return;
  replace(name.slowest.back(), run);
  std::ranges::sort(name.slowest, std::greater(), &ZoneRun::rank);
}

Nanoseconds ZoneLog::time_overdue(const OpenZone& zone, Nanoseconds running) const {
  // Any request may be in flight for a moment.
  constexpr Nanoseconds kLeastOverdue = 100'000'000;
  const auto found = names_.find(zone.function);
  if (zone.began < 0 || found == names_.end()) return 0;
  return running - zone.began - std::max(found->second->figures.durations.max_ns, kLeastOverdue);
}

void ZoneLog::set_overdue(const OpenZone* zone) noexcept try {
  const std::lock_guard lock(store_.mutex);
  overdue_ = {};
  if (zone == nullptr) return;
  overdue_ = {zone->token, zone->function, zone->began, zone->details ? zone->details->text : ""};
} catch (const std::bad_alloc&) {
  store_.losses.note(Loss::Memory);
}

void ZoneLog::add_note_on_overdue(Profile& profile) const {
  if (overdue_.token == ZoneToken::None) return;
  const Nanoseconds open_for = store_.clock.running().wall - overdue_.began;
  profile.notes.push_back(
      {.text = absl::StrCat("a run of the zone ", profile.function(overdue_.zone).name,
                            overdue_.text.empty() ? "" : " (" + overdue_.text + ")",
                            " was still open after ", open_for / 1'000'000,
                            " ms; the figures of zones have only the runs that closed")});
}

void ZoneLog::clear() {
  overdue_ = {};
  names_.clear();
  last_name_ = nullptr;
  kept_nodes_ = 0;
}

void ZoneLog::copy_to(Profile& profile) const {
  for (const auto& [zone, name] : names_) {
    profile.zones.push_back(name->figures);
    profile.zone_runs.insert(profile.zone_runs.end(), name->slowest.begin(), name->slowest.end());
    for (const auto& [period, run] : name->recent) {
      if (std::ranges::count(name->slowest, run.start_ns, &ZoneRun::start_ns) == 0) {
        profile.zone_runs.push_back(run);
      }
    }
  }
  std::ranges::sort(profile.zones, {}, &ZoneFigures::zone);
  std::ranges::sort(profile.zone_runs, {}, [](const ZoneRun& run) {
    return std::tuple(-run.rank(), run.start_ns, run.zone);
  });
}

}  // namespace perilune::profiler
