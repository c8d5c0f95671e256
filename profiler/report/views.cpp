#include "profiler/report/views.h"

#include <algorithm>
#include <array>
#include <utility>

#include "profiler/analysis/flat_figures.h"
#include "profiler/analysis/margins.h"
#include "profiler/core/formatted.h"
#include "profiler/heap/analysis.h"
#include "profiler/report/units.h"

namespace perilune::profiler {
namespace {

constexpr auto kViews = std::to_array<View>({
    {"summary", "key figures, with the top functions and lines", print_summary_view,
     WeightUse::ByFunction},
    {"findings", "what to fix, and how", print_findings_view, WeightUse::None},
    {"top", "functions by their own cost", print_top_view, WeightUse::ByFunction},
    {"tree", "the call graph, cut at --percent-limit", print_tree_view, WeightUse::ByStack},
    {"callers", "who calls the top functions", print_callers_view, WeightUse::ByFunction},
    {"hot-paths", "stacks condensed around your own code", print_hot_paths_view,
     WeightUse::ByStack},
    {"suffixes", "stacks merged by their last six frames", print_suffixes_view, WeightUse::ByStack},
    {"lines", "the costliest lines, with their text", print_lines_view, WeightUse::ByLine},
    {"memory", "allocations and the live heap", print_memory_view, WeightUse::None},
    {"retainers", "who holds the memory in a heap snapshot", print_retainers_view, WeightUse::None},
    {"gc", "collector pauses and what caused them", print_gc_view, WeightUse::None},
    {"tasks", "coroutines, by name", print_tasks_view, WeightUse::None},
    {"zones", "zones as requests: percentiles, and the slowest runs", print_zones_view,
     WeightUse::None},
    {"waits", "where coroutines were suspended, and for how long", print_waits_view,
     WeightUse::None},
    {"workers", "each worker, and the longest runs of coroutines", print_workers_view,
     WeightUse::None},
    {"frames", "frame times, and the slowest frames", print_frames_view, WeightUse::ByFrame},
    {"metrics", "the program's metrics and the system's readings", print_metrics_view,
     WeightUse::None},
    {"events", "event counts and the latest events", print_events_view, WeightUse::None},
});

struct Remedy {
  std::string_view missing;
  std::string_view setting;
};

Remedy remedy_for(Figure figure) {
  switch (figure) {
    case Figure::Time: return {"time by function", "--profile"};
    case Figure::CpuTime: return {"CPU time by function", "--profile"};
    case Figure::LineTime: return {"time by line", "--profile"};
    case Figure::Allocations:
    case Figure::AllocationsByStack: return {"allocations", "--profile, tracking allocations"};
    case Figure::LiveHeap:
    case Figure::LiveHeapByStack: return {"live heap", "--profile-live-heap"};
    case Figure::Peak:
    case Figure::PeakByStack: return {"bytes at the peak", "--profile-live-heap"};
    case Figure::Work: return {"line counts", "--profile-line-counts"};
    case Figure::WorkByStack: return {"work by stack", "--profile --profile-line-counts"};
    case Figure::Calls: return {"call counts", "--profile=count"};
    case Figure::CallsByStack: return {"calls by stack", "--profile=trace"};
    case Figure::Tasks: return {"tasks", "--profile=count"};
    case Figure::Waits: return {"waits", "--profile=count"};
    case Figure::Zones: return {"figures of zones", "--profile"};
    case Figure::Compiled: return {"compiled time", "a VM that has a JIT compiler"};
    case Figure::Gc: break;
  }
  return {"collector pauses", "--profile"};
}

std::string explain_absence(const Profile& profile, Figure figure) {
  const Remedy remedy = remedy_for(figure);
  const std::string missing(remedy.missing);
  if (profile.count_scale != 0) return "folded stacks hold one number each, and no " + missing;
  // A profile without the collector's pauses was made from outside its VM.
  const bool needs_probes = figure == Figure::Gc || figure == Figure::Tasks ||
                            figure == Figure::CallsByStack ||
                            (figure >= Figure::Work && figure != Figure::Zones);
  if (needs_probes && profile.mode && !profile.figures.has(Figure::Gc)) {
    return "this profile has no " + missing + ", which only the perilune VM can measure";
  }
  return "this profile has no " + missing + "; record it with " + std::string(remedy.setting);
}

Figure figure_behind(Weight weight, WeightUse use) {
  return use == WeightUse::ByStack ? facts_of(weight).by_stack : facts_of(weight).by_function;
}

Accuracy accuracy_for(const Profile& profile, Weight weight, WeightUse use) {
  return use == WeightUse::ByStack ? profile.figures.of_stacks(weight)
                                   : accuracy_by_function(profile.figures, weight);
}

}  // namespace

std::span<const View> all_views() { return kViews; }

const View* find_view(std::string_view name) {
  const auto found = std::ranges::find(kViews, name, &View::name);
  return found == kViews.end() ? nullptr : &*found;
}

absl::Status check_weight(const Profile& profile, Weight weight, WeightUse use) {
  if (use == WeightUse::ByLine && weight == Weight::Calls) {
    return absl::FailedPreconditionError(
        "cannot weigh lines by 'calls'; --profile-line-counts gives their hits");
  }
  if (use == WeightUse::ByFrame) {
    if (!facts_of(weight).is_level && weight != Weight::Work) {
      return check_weight(profile, weight, WeightUse::ByStack);
    }
    return absl::FailedPreconditionError("cannot weigh frames by '" +
                                         std::string(weight_name(weight)) + "'");
  }
  if (use == WeightUse::None || weight == Weight::Time ||
      accuracy_for(profile, weight, use) != Accuracy::Absent) {
    return absl::OkStatus();
  }
  return absl::FailedPreconditionError(
      "cannot weigh by '" + std::string(weight_name(weight)) +
      "': " + explain_absence(profile, figure_behind(weight, use)));
}

std::vector<Note> notes_of(const Profile& profile) {
  std::vector<Note> notes = profile.notes;
  if (const auto heap = analyse_heap(profile); heap && !heap->graph.is_whole) {
    notes.push_back({true, kPartialHeapSnapshot});
  }
  if (profile.figures[Figure::Time] == Accuracy::Sampled && profile.mode && profile.samples > 0 &&
      profile.samples < kFewestSamples) {
    notes.push_back({.text = "too few samples to say where the time went; run it for longer, or "
                             "raise --profile-hz"});
  }
  const double ticks_due = static_cast<double>(profile.cpu_time_ns) * profile.hz / 1e9;
  if (profile.mode == Mode::Trace && profile.samples == 0 && ticks_due >= kFewestSamples) {
    notes.push_back({.text = "no sample was taken, so there is no time by line and no CPU time by "
                             "function; run it for longer, or on a quieter machine"});
  }
  if (profile.mode == Mode::Metrics) {
    notes.push_back({.text = "mode metrics keeps no stacks, and so has no time or allocations by "
                             "function; --profile does"});
  }
  const std::vector<std::int64_t> totals = profile.tree.totals(Weight::Time);
  std::int64_t cut = 0;
  std::vector<bool> is_cut(totals.size());
  for (std::size_t i = 0; i < totals.size(); ++i) {
    const TreeNode& node = profile.tree.nodes[i];
    is_cut[i] = node.function == FunctionId::Truncated || is_cut[index_of(node.parent)];
    if (is_cut[i]) cut += node.self[Weight::Time];
  }
  if (cut > 0) {
    notes.push_back(
        {.text = format_percent(cut, totals[0]) +
                 " of the time is in stacks that lack some frames, shown as (truncated): "
                 "they were too deep, or past --profile-max-nodes"});
  }
  return notes;
}

void print_notes(const Profile& profile, TextPage& page, NoteChoice choice) {
  bool first = true;
  for (const Note& note : notes_of(profile)) {
    if (note.warning && choice == NoteChoice::Remarks) continue;
    if (std::exchange(first, false)) page.blank_line();
    page.line((note.warning ? "warning: " : "note: ") + note.text,
              note.warning ? Tone::Warm : Tone::Faint);
  }
}

std::string margin_remark(const Profile& profile, Weight weight) {
  const double margin = margin_of_shares(profile, weight);
  if (margin == 0) return {};
  if (profile.samples < kFewestSamples) return ", too few samples";
  return formatted(", shares ±%.1f points", 100 * margin);
}

bool begin_weighted_view(std::string_view title, const Profile& profile, Weight weight,
                         WeightUse use, TextPage& page) {
  const Accuracy accuracy = accuracy_for(profile, weight, use);
  if (accuracy == Accuracy::Absent) {
    return require_figure(profile, figure_behind(weight, use), page);
  }
  const std::string measure(Measure::of(profile, weight).title);
  std::string remark(profile.mode ? accuracy_name(accuracy) : "");
  remark += margin_remark(profile, weight);
  if (weight == Weight::PeakBytes && profile.mode) {
    remark += profile.workers.size() > 1
                  ? ", each worker at its own peak"
                  : ", " + format_duration(profile.gc.peak_at_ns) + " into the run";
  }
  page.heading(std::string(title) + " by " + measure, remark);
  if (total_weight(profile, weight) > 0) return true;
  page.line("  nothing was recorded");
  return false;
}

bool require_figure(const Profile& profile, Figure figure, TextPage& page) {
  if (profile.figures.has(figure)) return true;
  page.blank_line();
  page.line("note: " + explain_absence(profile, figure), Tone::Faint);
  return false;
}

}  // namespace perilune::profiler
