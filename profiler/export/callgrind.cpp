#include "profiler/analysis/call_graph.h"
#include "profiler/analysis/flat_figures.h"
#include "profiler/analysis/keyed_rows.h"
#include "profiler/analysis/source_text.h"
#include "profiler/export/exported_tree.h"
#include "profiler/export/formats.h"
#include "profiler/export/line_shares.h"
#include "profiler/report/key_figures.h"
#include "profiler/report/printable.h"

namespace perilune::profiler {
namespace {

class CallgrindWriter {
 public:
  CallgrindWriter(const Profile& profile, Weight first, Sink& sink)
      : profile_(profile), sink_(sink), labels_(printable_labels(profile)), weights_{first} {
    for (const Weight weight : kAllWeights) {
      if (weight != first && total_weight(profile, weight) > 0 &&
          accuracy_by_function(profile.figures, weight) != Accuracy::Absent) {
        weights_.push_back(weight);
      }
    }
  }

  void write() {
    const std::vector<FunctionRow> rows = figures_by_function(profile_);
    write_header(rows);
    const std::vector<GraphEdge> edges = call_graph(profile_);
    LineShares lines(profile_);
    auto edge = edges.begin();
    for (const FunctionRow& row : rows) {
      if (row.self == Weights{} && (edge == edges.end() || edge->caller != row.function)) continue;
      sink_.write('\n');
      write_position("", row.function);
      lines.expect(row.function, row.self);
      for (const LineShare& share : lines.deal(row.function, row.self))
        write_costs(share.line, share.weights);
      for (; edge != edges.end() && edge->caller == row.function; ++edge) write_call(*edge);
    }
  }

 private:
  void write_header(const std::vector<FunctionRow>& rows) {
    sink_.write("# callgrind format\nversion: 1\ncreator: perilune\n");
    sink_.write("cmd: ", printable(profile_title(profile_)), "\npositions: line\nevents:");
    for (const Weight weight : weights_)
      sink_.write(' ', profile_.count_scale != 0 ? "Count" : facts_of(weight).callgrind_name);
    Weights whole;
    for (const FunctionRow& row : rows) whole += row.self;
    sink_.write("\nsummary:");
    write_weights(whole);
  }

  // Names are always given with their ids: a bare one that starts with "(1)" would read as an id.
  void write_position(std::string_view prefix, FunctionId id) {
    const std::string& source = source_key(profile_.function(id));
    const std::string file = source.empty() ? "???" : printable(source);
    sink_.write(prefix, "fl=(", file_keys_.place(files_, file, file) + 1, ") ", file, '\n');
    sink_.write(prefix, "fn=(", index_of(id), ") ", labels_[index_of(id)], '\n');
  }

  void write_call(const GraphEdge& edge) {
    write_position("c", edge.callee);
    // With no calls, readers would take the cost for the caller's own.
    sink_.write("calls=", std::max<std::uint64_t>(edge.calls, 1), ' ',
                profile_.function(edge.callee).line, '\n');
    write_costs(profile_.function(edge.caller).line, edge.total);
  }

  void write_costs(std::uint32_t line, const Weights& weights) {
    sink_.write(line);
    write_weights(weights);
  }

  void write_weights(const Weights& weights) {
    for (const Weight weight : weights_) sink_.write(' ', weights[weight]);
    sink_.write('\n');
  }

  const Profile& profile_;
  Sink& sink_;
  std::vector<std::string> labels_;
  std::vector<Weight> weights_;
  std::vector<std::string> files_;
  KeyedRows<std::string> file_keys_;
};

}  // namespace

void write_callgrind(const Profile& profile, const ReportOptions& options, Sink& sink) {
  const std::int64_t divisor = whole_count_divisor(profile);
  if (divisor == 1) return CallgrindWriter(profile, options.weight, sink).write();
  Profile whole = profile;
  divide_counts(whole.tree, divisor);
  take_times_from_tree(whole);
  CallgrindWriter(whole, options.weight, sink).write();
}

}  // namespace perilune::profiler
