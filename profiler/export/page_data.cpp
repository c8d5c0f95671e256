#include "profiler/export/page_data.h"

#include "profiler/analysis/call_graph.h"
#include "profiler/analysis/flat_figures.h"
#include "profiler/analysis/margins.h"
#include "profiler/analysis/requests.h"
#include "profiler/analysis/source_text.h"
#include "profiler/analysis/stack_patterns.h"
#include "profiler/core/hash_table.h"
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
    for (const Wait& wait : profile.waits) file_index(profile.function(wait.where.function));
    for (const ZoneRun& run : profile.zone_runs) {
      if (run.where.line != 0) file_index(profile.function(run.where.function));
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
    write_page_timeline(profile_, exported.moved_to, json_.key("timeline"));
    write_page_runs(profile_, json_.key("runs"));
    write_calls();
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
    if (options_.base != nullptr) json_.field("base", printable(profile_title(*options_.base)));
    json_.field("origin", profile_.start_unix_ns / 1'000'000);
    json_.column("covers", std::array{profile_.stretch.from_ns, profile_.stretch.until_ns},
                 std::identity());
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
      const Profile& base = options_.base != nullptr ? *options_.base : profile_;
      json_.field("byFunction",
                  accuracy_name(std::min(accuracy_by_function(profile_.figures, weight),
                                         accuracy_by_function(base.figures, weight))));
      json_.field("byStack", accuracy_name(std::min(profile_.figures.of_stacks(weight),
                                                    base.figures.of_stacks(weight))));
      json_.field("sample", amount_of_sample(profile_, weight));
      json_.field("baseSample", amount_of_sample(base, weight));
      write_patterns("hotPaths", hot_paths(profile_.tree, rows, own, weight,
                                           options_.rows_or(kDefaultHotPaths)));
      write_patterns("suffixes",
                     common_suffixes(profile_.tree, weight, options_.rows_or(kDefaultSuffixes)));
      json_.end_object();
    }
    json_.end_array();
  }

  void write_functions() {
    const std::vector<Function>& functions = profile_.functions;
    write_page_names(profile_, json_.key("functions").begin_object());
    // The lines of a function that only a diff's base has are those of another text.
    const std::vector<FunctionRow> rows = figures_by_function(profile_);
    json_.column("files", functions, [&](auto& function) {
      const FunctionRow& row = rows[static_cast<std::size_t>(&function - functions.data())];
      const bool is_gone =
          options_.base != nullptr && row.self == Weights{} && row.total == Weights{};
      const auto found = file_indices_.find(source_key(function));
      const bool listed =
          function.kind == FunctionKind::Script && found != file_indices_.end() && !is_gone;
      return listed ? static_cast<std::int64_t>(found->second) : -1;
    });
    json_.column("firstLines", functions, [](auto& function) { return function.line; });
    json_.column("lastLines", functions, [](auto& function) { return function.last_line; });
    json_.end_object();
  }

  // From the whole tree and the exact counts, however the page's tree was cut.
  void write_calls() {
    const std::vector<GraphEdge> edges = call_graph(profile_);
    json_.key("calls").begin_object();
    json_.column("callers", edges, [](const GraphEdge& edge) { return index_of(edge.caller); });
    json_.column("callees", edges, [](const GraphEdge& edge) { return index_of(edge.callee); });
    json_.column("counts", edges, [](const GraphEdge& edge) { return edge.calls; });
    json_.field("accuracy", accuracy_name(profile_.figures[Figure::Calls]))
        .key("totals")
        .begin_array();
    for (const Weight weight : weights_) {
      json_.begin_array();
      for (const GraphEdge& edge : edges) json_.value(edge.total[weight]);
      json_.end_array();
    }
    json_.end_array().end_object();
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
        json_.field("function", index_of(row.where.function));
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
  HashMap<std::string, std::size_t> file_indices_;
};

}  // namespace

void write_page_names(const Profile& profile, JsonWriter& json) {
  constexpr std::array<std::string_view, 6> kKinds = {"synthetic", "script", "builtin",
                                                      "zone",      "native", "foreign"};
  json.column("names", profile.functions, [](auto& function) { return printable(function.name); });
  json.column("places", profile.functions, place_of);
  json.column("kinds", profile.functions, [&](auto& function) {
    const bool collects = &function == &profile.function(FunctionId::GarbageCollector);
    return collects ? "collector" : kKinds[index_of(function.kind)];
  });
}

void write_page_tree(const FlameTree& tree, std::span<const Weight> weights, JsonWriter& json) {
  json.column("parents", tree.nodes, [](const TreeNode& node) { return index_of(node.parent); });
  json.column("functions", tree.nodes,
              [](const TreeNode& node) { return index_of(node.function); });
  json.key("costs").begin_array();
  for (const Weight weight : weights) {
    json.begin_array();
    for (const TreeNode& node : tree.nodes) json.value(node.self[weight]);
    json.end_array();
  }
  json.end_array();
}

void write_page_runs(const Profile& profile, JsonWriter& json) {
  constexpr std::size_t kPageRuns = 100;
  const std::vector<const ZoneRun*> runs = slowest_runs(profile);
  json.begin_array();
  for (const ZoneRun* run : std::span(runs).first(std::min(kPageRuns, runs.size()))) {
    json.begin_object().field("zone", index_of(run->zone)).field("text", printable(run->text));
    json.field("start", run->start_ns).field("duration", run->duration_ns);
    json.field("running", run->running_ns()).field("collecting", run->gc_ns);
    json.field("heldUp", run->held_up_ns);
    json.field("suspended", run->suspended_ns).field("function", index_of(run->where.function));
    json.field("line", run->where.line);
    json.field("place", run->where.line != 0 ? printable(line_cell(profile, run->where).text) : "");
    write_page_tree(run->tree, std::array{Weight::Time}, json);
    json.end_object();
  }
  json.end_array();
}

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
