// Questions that tests ask of a Profile, by name.
#pragma once

#include <map>
#include <string>

#include "profiler/core/profile.h"

namespace perilune::profiler {

inline constexpr Nanoseconds kMillisecond = 1'000'000;

using Stacks = std::map<std::string, std::int64_t>;

// Each stack that weighs something, as in "main;parse".
inline Stacks stacks_of(const Profile& profile, const FlameTree& tree, Weight weight) {
  Stacks stacks;
  for (std::size_t i = 0; i < tree.nodes.size(); ++i) {
    if (tree.nodes[i].self[weight] == 0) continue;
    std::string text;
    for (const FunctionId id : tree.stack(static_cast<NodeId>(i))) {
      text += (text.empty() ? "" : ";") + profile.function(id).name;
    }
    stacks[text] += tree.nodes[i].self[weight];
  }
  return stacks;
}

inline Stacks stacks_of(const Profile& profile, Weight weight = Weight::Time) {
  return stacks_of(profile, profile.tree, weight);
}

inline CallRecord record_of(const Profile& profile, const std::string& name) {
  for (const CallRecord& record : profile.records) {
    if (profile.function(record.function).name == name) return record;
  }
  return {};
}

// The sum of the sites in the function.
inline AllocationSite allocations_of(const Profile& profile, const std::string& name) {
  AllocationSite sum;
  for (const AllocationSite& site : profile.sites) {
    if (profile.function(site.function).name != name) continue;
    sum.count += site.count;
    sum.bytes += site.bytes;
    sum.live_count += site.live_count;
    sum.live_bytes += site.live_bytes;
  }
  return sum;
}

inline Task task_of(const Profile& profile, const std::string& name) {
  for (const Task& task : profile.tasks) {
    if (task.name.starts_with(name)) return task;
  }
  return {};
}

inline std::uint64_t count_of(const Profile& profile, EventKind kind) {
  return profile.event_counts[index_of(kind)];
}

inline bool has_note(const Profile& profile, const std::string& text) {
  for (const Note& note : profile.notes) {
    if (note.text.find(text) != std::string::npos) return true;
  }
  return false;
}

inline bool time_adds_up(const Profile& profile) {
  return profile.tree.totals(Weight::Time).front() + profile.overhead_ns + profile.outside_ns ==
         profile.wall_time_ns;
}

}  // namespace perilune::profiler
