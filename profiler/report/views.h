// The terminal views. One table lists them, so a new view is a function and an entry.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "profiler/core/profile.h"
#include "profiler/report/report_options.h"
#include "profiler/report/text_page.h"

namespace perilune::profiler {

using PrintView = void(const Profile& profile, const ReportOptions& options, TextPage& page);

// Where a view or a format takes the chosen weight from.
enum class WeightUse : std::uint8_t { None, ByFunction, ByFrame, ByLine, ByStack };

struct View {
  std::string_view name;
  std::string_view description;
  PrintView* print;
  WeightUse weight_use;
};

std::span<const View> all_views();
const View* find_view(std::string_view name);

// Fails, and says how to get the weight, if the profile lacks it. Time always passes: a profile
// without it has nothing by function at all, which the views explain.
absl::Status check_weight(const Profile& profile, Weight weight, WeightUse use);

PrintView print_summary_view;
PrintView print_top_view;
PrintView print_callers_view;
PrintView print_tree_view;
PrintView print_hot_paths_view;
PrintView print_suffixes_view;
PrintView print_lines_view;
PrintView print_memory_view;
PrintView print_retainers_view;
PrintView print_findings_view;
PrintView print_gc_view;
PrintView print_tasks_view;
PrintView print_zones_view;
PrintView print_waits_view;
PrintView print_workers_view;
PrintView print_frames_view;
PrintView print_metrics_view;
PrintView print_events_view;
// Needs `options.base`.
PrintView print_diff_view;

// These are parts of other views. All but the first print nothing where they have nothing to say.
PrintView print_costliest_lines;
PrintView print_coverage;
PrintView print_zone_figures;
PrintView print_top_retainers;
PrintView print_top_findings;
PrintView print_heap_growth;

inline constexpr const char* kNoHeapSnapshot =
    "this profile has no heap snapshot; --profile-heap-snapshot takes one when a program ends by "
    "itself";

inline constexpr const char* kPartialHeapSnapshot =
    "the heap snapshot is cut short or damaged, so it lacks objects and its retained sizes are "
    "wrong";

// The profile's own notes, and those that reading its snapshot gives rise to.
std::vector<Note> notes_of(const Profile& profile);

enum class NoteChoice : std::uint8_t { All, Remarks };

// The notes belong under any view.
void print_notes(const Profile& profile, TextPage& page, NoteChoice choice = NoteChoice::All);

// ", shares ±3.1 points", or nothing unless the weight is sampled.
std::string margin_remark(const Profile& profile, Weight weight);

// Heads a view with "TITLE by wall time (sampled)". If the profile has none of the weight, says
// why and returns false.
bool begin_weighted_view(std::string_view title, const Profile& profile, Weight weight,
                         WeightUse use, TextPage& page);

// Tells how to get a figure that the profile lacks, and returns whether it has it.
bool require_figure(const Profile& profile, Figure figure, TextPage& page);

}  // namespace perilune::profiler
