#include "profiler/export/page_data.h"

#include "absl/container/flat_hash_map.h"
#include "profiler/analysis/flat_figures.h"
#include "profiler/analysis/source_text.h"
#include "profiler/analysis/stack_patterns.h"
#include "profiler/export/exported_tree.h"
#include "profiler/export/formats.h"
#include "profiler/heap/analysis.h"
#include "profiler/report/findings.h"
#include "profiler/report/key_figures.h"
#include "profiler/report/printable.h"
#include "profiler/report/units.h"
#include "profiler/report/views.h"
#include "profiler/web/page.h"

namespace perilune::profiler {
namespace {

// Minified code would make the listing miles wide.
constexpr std::size_t kListingColumns = 400;
// Enough to zoom in ten times on a wide plot.
constexpr std::size_t kPageFrames = 10'000;

// The chosen weight, then every other that the profile, and a diff's base, knows.
std::vector<Weight> page_weights(const Profile& profile, const ReportOptions& options) {
  const Profile& base = options.base != nullptr ? *options.base : profile;
  std::vector<Weight> weights = {options.weight};
  for (const Weight weight : kAllWeights) {
    const bool known = accuracy_by_function(profile.figures, weight) != Accuracy::Absent &&
                       accuracy_by_function(base.figures, weight) != Accuracy::Absent;
    if (known && weight != options.weight &&
        total_weight(profile, weight) + total_weight(base, weight) > 0) {
      weights.push_back(weight);
    }
  }
  return weights;
}

std::string place_of(const Function& function) {
  if (function.kind == FunctionKind::Builtin) return "[C]";
  if (function.kind != FunctionKind::Script) return {};
  return printable(function.source) + ":" + std::to_string(function.line);
}

class PageDataWriter {
 public:
  PageDataWriter(const Profile& profile, const ReportOptions& options, JsonWriter& json)
      : profile_(profile),
        options_(options),
        json_(json),
        weights_(page_weights(profile, options)) {
    for (const LineRow& row : line_rows(profile, options.weight)) {
      files_[file_index(profile.function(row.where.function))].rows.push_back(row);
    }
  }

  void write() {
    json_.begin_object();
    write_heading();
    write_findings();
    if (const auto heap = analyse_heap(profile_)) {
      write_page_heap(*heap, std::bind_front(&PageDataWriter::file_index, this), json_.key("heap"));
    }
    write_weights();
    write_functions();
    const ExportedTree exported = exported_tree(profile_, options_, weights_);
    json_.key("tree").begin_object();
    json_.column("parents", exported.tree.nodes, [](auto& node) { return index_of(node.parent); });
    json_.column("functions", exported.tree.nodes,
                 [](auto& node) { return index_of(node.function); });
    json_.end_object();
    write_costs("costs", profile_, exported.tree);
    if (exported.base) write_costs("baseCosts", *options_.base, *exported.base);
    write_files();
    write_page_sections(profile_, options_, json_.key("sections"));
    write_page_timeline(profile_, json_.key("timeline"));
    write_page_frames(profile_, weights_, kPageFrames, json_.key("frames"));
    json_.end_object();
  }

 private:
  struct File {
    Function any_function;
    std::vector<LineRow> rows;
  };

  std::size_t file_index(const Function& function) {
    const auto [entry, added] = file_indices_.try_emplace(source_key(function), files_.size());
    if (added) files_.push_back({function, {}});
    return entry->second;
  }

  void write_findings() {
    std::vector<Finding> findings;
    if (options_.base == nullptr) findings = findings_of(profile_);
    findings.resize(std::min(findings.size(), kTopFindings));
    json_.key("findings").begin_array();
    for (const Finding& finding : findings) {
      json_.begin_object().field("file", file_index(profile_.function(finding.where.function)));
      json_.field("line", finding.where.line).field("text", printable(finding.message));
      json_.end_object();
    }
    json_.end_array();
  }

  void write_heading() {
    json_.field("title", printable(profile_title(profile_)))
        .field("method", profile_method(profile_));
    json_.key("figures").begin_array();
    for (const KeyFigure& figure : key_figures(profile_)) {
      json_.begin_object().field("title", figure.title).field("value", figure.value);
      json_.field("detail", figure.detail).end_object();
    }
    json_.end_array().key("notes").begin_array();
    for (const Note& note : notes_of(profile_)) {
      json_.begin_object()
          .field("warning", note.warning)
          .field("text", printable(note.text))
          .end_object();
    }
    json_.end_array();
  }

  void write_patterns(std::string_view key, const std::vector<StackPattern>& patterns) {
    json_.key(key).begin_array();
    for (const StackPattern& pattern : patterns) {
      json_.begin_object().field("amount", pattern.weight).field("stacks", pattern.stacks);
      json_.column("functions", pattern.frames,
                   [](auto& frame) { return index_of(frame.function); });
      json_.column("gaps", pattern.frames, [](auto& frame) { return frame.after_gap; });
      json_.end_object();
    }
    json_.end_array();
  }

  void write_weights() {
    const std::vector<FunctionRow> rows = figures_by_function(profile_);
    const std::vector<bool> own = own_functions(profile_, options_.own);
    json_.key("weights").begin_array();
    for (const Weight weight : weights_) {
      const Measure measure = Measure::of(profile_, weight);
      json_.begin_object().field("name", weight_name(weight)).field("title", measure.title);
      json_.field("unit", measure.unit_name()).field("scale", measure.scale);
      json_.field("byFunction", accuracy_name(accuracy_by_function(profile_.figures, weight)));
      json_.field("byStack", accuracy_name(profile_.figures.of_stacks(weight)));
      write_patterns("hotPaths", hot_paths(profile_.tree, rows, own, weight,
                                           options_.rows_or(kDefaultHotPaths)));
      write_patterns("suffixes",
                     common_suffixes(profile_.tree, weight, options_.rows_or(kDefaultSuffixes)));
      json_.end_object();
    }
    json_.end_array();
  }

  void write_functions() {
    constexpr std::array<std::string_view, 6> kKinds = {"synthetic", "script", "builtin",
                                                        "zone",      "native", "foreign"};
    const std::vector<Function>& functions = profile_.functions;
    json_.key("functions").begin_object();
    json_.column("names", functions, [](auto& function) { return printable(function.name); });
    json_.column("places", functions, place_of);
    json_.column("kinds", functions, [&](auto& function) {
      const bool collects = &function == &profile_.function(FunctionId::GarbageCollector);
      return collects ? "collector" : kKinds[index_of(function.kind)];
    });
    json_.column("files", functions, [&](auto& function) {
      const auto found = file_indices_.find(source_key(function));
      const bool listed = function.kind == FunctionKind::Script && found != file_indices_.end();
      return listed ? static_cast<std::int64_t>(found->second) : -1;
    });
    json_.column("firstLines", functions, [](auto& function) { return function.line; });
    json_.column("lastLines", functions, [](auto& function) { return function.last_line; });
    json_.end_object();
  }

  void write_costs(std::string_view key, const Profile& profile, const FlameTree& tree) {
    const std::vector<FunctionRow> rows = figures_by_function(profile);
    json_.key(key).begin_array();
    for (const Weight weight : weights_) {
      json_.begin_object().field("whole", total_weight(profile, weight));
      json_.column("nodes", tree.nodes, [weight](auto& node) { return node.self[weight]; });
      json_.column("self", rows, [weight](auto& row) { return row.self[weight]; });
      json_.column("total", rows, [weight](auto& row) { return row.total[weight]; });
      json_.end_object();
    }
    json_.end_array();
  }

  void write_files() {
    json_.key("files").begin_array();
    for (const auto& [function, rows] : files_) {
      const std::string text = source_text(profile_, function);
      json_.begin_object().field("name", printable(function.source));
      json_.column("text", split_source_lines(text), [](std::string_view line) {
        return ellipsized(printable_source(line), kListingColumns);
      });
      json_.key("measured").begin_array();
      for (const LineRow& row : rows) {
        json_.begin_object().field("line", row.where.line);
        if (row.is_counted) json_.field("hits", row.hits);
        json_.column("costs", weights_, [&](Weight weight) { return row.self[weight]; })
            .end_object();
      }
      json_.end_array().end_object();
    }
    json_.end_array();
  }

  const Profile& profile_;
  const ReportOptions& options_;
  JsonWriter& json_;
  std::vector<Weight> weights_;
  std::vector<File> files_;
  absl::flat_hash_map<std::string, std::size_t> file_indices_;
};

}  // namespace

void write_page_data(const Profile& profile, const ReportOptions& options, JsonWriter& json) {
  PageDataWriter(profile, options, json).write();
}

void write_html(const Profile& profile, const ReportOptions& options, Sink& sink) {
  sink.write(page_before_data());
  JsonWriter json(sink);
  write_page_data(profile, options, json);
  sink.write(page_after_data());
}

}  // namespace perilune::profiler
