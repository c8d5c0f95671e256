#include "profiler/live/scrapes.h"

#include "profiler/analysis/figure_table.h"
#include "profiler/analysis/flat_figures.h"
#include "profiler/export/formats.h"

namespace perilune::profiler {
namespace {

constexpr const char* kScrapeType = "application/octet-stream";

void keep_weights(Weight first, Weight last, Profile& profile) {
  for (TreeNode& node : profile.tree.nodes) {
    for (const Weight weight : kAllWeights) {
      if (weight < first || weight > last) node.self[weight] = 0;
    }
  }
}

ReportOptions heap_options(const Profile& profile, const ReportOptions& options) {
  const bool is_live = profile.figures.has(Figure::LiveHeapByStack);
  return {.weight = is_live ? Weight::LiveBytes : Weight::AllocBytes,
          .max_stacks = options.max_stacks};
}

// What `profile` has more of than `other`. A sum only ever adds rows at the ends of its tables.
Profile excess_of(const Profile& profile, const Profile& other, const Profile& later) {
  Profile excess = profile;
  excess.functions = later.functions;
  for (std::size_t i = 0; i < std::min(profile.tree.nodes.size(), other.tree.nodes.size()); ++i) {
    subtract_amount(excess.tree.nodes[i].self.values, other.tree.nodes[i].self.values);
  }
  for (std::size_t i = 0; i < std::min(profile.sites.size(), other.sites.size()); ++i) {
    subtract_totals(excess.sites[i], other.sites[i]);
    subtract_amount(excess.sites[i].live_bytes, other.sites[i].live_bytes);
    subtract_amount(excess.sites[i].live_count, other.sites[i].live_count);
  }
  keep_weights(Weight::AllocBytes, Weight::LiveCount, excess);
  return excess;
}

}  // namespace

Reply time_scrape(Profile profile, const ReportOptions& options) {
  keep_weights(Weight::Time, Weight::Calls, profile);
  const Weight weight = profile.count_scale == 0 ? Weight::Cpu : Weight::Time;
  return {pprof_of_change(profile, nullptr, {.weight = weight, .max_stacks = options.max_stacks}),
          kScrapeType};
}

Reply heap_scrape(Profile profile, const ReportOptions& options) {
  keep_weights(Weight::AllocBytes, Weight::LiveCount, profile);
  return {pprof_of_change(profile, nullptr, heap_options(profile, options)), kScrapeType};
}

Reply heap_change_scrape(const Profile& before, const Profile& after, const StackFilter& filter,
                         const ReportOptions& options) {
  Profile gained = excess_of(after, before, after), lost = excess_of(before, after, after);
  apply_filter(filter, gained);
  apply_filter(filter, lost);
  return {pprof_of_change(gained, &lost, heap_options(after, options)), kScrapeType};
}

}  // namespace perilune::profiler
