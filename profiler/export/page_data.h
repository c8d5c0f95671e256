// The JSON that the HTML report draws from. profiler/web/modules/data/report_types.js describes it.
#pragma once

#include <functional>
#include <span>

#include "profiler/core/profile.h"
#include "profiler/export/json_writer.h"
#include "profiler/report/report_options.h"

namespace perilune::profiler {

class HeapAnalysis;

void write_page_data(const Profile& profile, const ReportOptions& options, JsonWriter& json);

// The values of the fields "sections" and "timeline".
void write_page_sections(const Profile& profile, const ReportOptions& options, JsonWriter& json);
// `moved_to` is that of the exported tree.
void write_page_timeline(const Profile& profile, std::span<const NodeId> moved_to,
                         JsonWriter& json);
// The fields "names", "places" and "kinds" of "functions"; and the value of "runs".
void write_page_names(const Profile& profile, JsonWriter& json);
void write_page_runs(const Profile& profile, JsonWriter& json);
// The fields "parents", "functions" and "costs" of a small tree.
void write_page_tree(const FlameTree& tree, std::span<const Weight> weights, JsonWriter& json);
// That of "frames", with about `limit` points at most. Without any weights it has no trees.
void write_page_frames(const Profile& profile, std::span<const Weight> weights, std::size_t limit,
                       JsonWriter& json);

// Adds a function's source to those that the page lists, and gives its place among them.
using FileIndex = std::function<std::size_t(const Function&)>;
// The value of "heap".
void write_page_heap(const HeapAnalysis& heap, const FileIndex& file_index, JsonWriter& json);

}  // namespace perilune::profiler
