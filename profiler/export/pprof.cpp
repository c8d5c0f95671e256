#include <protozero/pbf_writer.hpp>

#include "profiler/analysis/flat_figures.h"
#include "profiler/analysis/keyed_rows.h"
#include "profiler/analysis/source_text.h"
#include "profiler/capture/byte_stream.h"
#include "profiler/export/exported_tree.h"
#include "profiler/export/formats.h"
#include "profiler/export/line_shares.h"
#include "profiler/report/key_figures.h"
#include "profiler/report/printable.h"
#include "profiler/report/units.h"

namespace perilune::profiler {
namespace {

// Field numbers of profile.proto.
namespace pprof {
enum ProfileField : std::uint8_t {
  kSampleType = 1,
  kSample = 2,
  kMapping = 3,
  kLocation = 4,
  kFunction = 5,
  kStringTable = 6,
  kTimeNanos = 9,
  kDurationNanos = 10,
  kDefaultSampleType = 14,
};
enum ValueTypeField : std::uint8_t { kType = 1, kUnit = 2 };
enum SampleField : std::uint8_t { kLocationIds = 1, kValues = 2 };
enum MappingField : std::uint8_t {
  kMappingFile = 5,
  kHasFunctions = 7,
  kHasFilenames = 8,
  kHasLineNumbers = 9
};
enum LocationField : std::uint8_t { kMappingId = 2, kLines = 4 };
enum LineField : std::uint8_t { kFunctionId = 1, kLine = 2 };
enum FunctionField : std::uint8_t { kName = 2, kFilename = 4, kStartLine = 5 };
// Of a mapping, a location and a function alike.
constexpr std::uint8_t kId = 1;
}  // namespace pprof

class PprofEncoder {
 public:
  PprofEncoder(const Profile& profile, const ReportOptions& options)
      : profile_(profile),
        weights_(exported_weights(profile, options.weight)),
        tree_(exported_tree(profile, options, weights_).tree),
        out_(bytes_) {
    string_id("");
    divide_counts(tree_, whole_count_divisor(profile));
  }

  const std::string& encode() {
    add_sample_types();
    add_samples();
    add_mapping();
    add_locations_and_functions();
    out_.add_int64(pprof::kTimeNanos, profile_.start_unix_ns);
    out_.add_int64(pprof::kDurationNanos, profile_.wall_time_ns);
    for (const std::string& text : strings_) out_.add_string(pprof::kStringTable, text);
    return bytes_;
  }

 private:
  std::uint64_t string_id(std::string_view text) {
    return string_keys_.place(strings_, std::string(text), std::string(text));
  }

  std::uint64_t location_id(FunctionId function, std::uint32_t line) {
    return 1 + location_keys_.place(locations_, {index_of(function), line}, {function, line});
  }

  void add_sample_types() {
    const auto name_of = [&](Weight weight) {
      return string_id(profile_.count_scale != 0 ? "samples" : facts_of(weight).pprof_name);
    };
    for (const Weight weight : weights_) {
      protozero::pbf_writer type(out_, pprof::kSampleType);
      type.add_uint64(pprof::kType, name_of(weight));
      type.add_uint64(pprof::kUnit, string_id(Measure::of(profile_, weight).unit_name()));
    }
    out_.add_uint64(pprof::kDefaultSampleType, name_of(weights_.front()));
  }

  void add_samples() {
    // A stack's cost is at a line of its innermost script frame. Other frames show their first.
    std::vector<NodeId> script_nodes(tree_.nodes.size());
    std::vector<std::uint64_t> first_lines;
    LineShares lines(profile_);
    for (std::size_t i = 0; i < tree_.nodes.size(); ++i) {
      const TreeNode& node = tree_.nodes[i];
      const Function& function = profile_.function(node.function);
      script_nodes[i] = function.kind == FunctionKind::Script ? static_cast<NodeId>(i)
                                                              : script_nodes[index_of(node.parent)];
      lines.expect(tree_[script_nodes[i]].function, node.self);
      first_lines.push_back(location_id(node.function, function.line));
    }
    std::vector<std::uint64_t> stack;
    for (std::size_t i = 0; i < tree_.nodes.size(); ++i) {
      const FunctionId script = tree_[script_nodes[i]].function;
      for (const LineShare& share : lines.deal(script, tree_.nodes[i].self)) {
        stack.clear();
        for (auto node = static_cast<NodeId>(i); node != NodeId::Root || stack.empty();
             node = tree_[node].parent) {
          stack.push_back(node == script_nodes[i] ? location_id(script, share.line)
                                                  : first_lines[index_of(node)]);
        }
        add_sample(stack, share.weights);
      }
    }
  }

  void add_sample(const std::vector<std::uint64_t>& stack, const Weights& weights) {
    protozero::pbf_writer sample(out_, pprof::kSample);
    sample.add_packed_uint64(pprof::kLocationIds, stack.begin(), stack.end());
    protozero::packed_field_int64 values(sample, pprof::kValues);
    for (const Weight weight : weights_) values.add_element(weights[weight]);
  }

  // Tells pprof that the names are all there, so that it looks for no binary.
  void add_mapping() {
    protozero::pbf_writer mapping(out_, pprof::kMapping);
    mapping.add_uint64(pprof::kId, 1);
    mapping.add_uint64(pprof::kMappingFile, string_id(printable(profile_title(profile_))));
    for (const auto flag : {pprof::kHasFunctions, pprof::kHasFilenames, pprof::kHasLineNumbers})
      mapping.add_bool(flag, true);
  }

  void add_locations_and_functions() {
    std::vector<bool> used(profile_.functions.size());
    for (std::size_t i = 0; i < locations_.size(); ++i) {
      protozero::pbf_writer location(out_, pprof::kLocation);
      location.add_uint64(pprof::kId, i + 1);
      location.add_uint64(pprof::kMappingId, 1);
      protozero::pbf_writer line(location, pprof::kLines);
      line.add_uint64(pprof::kFunctionId, index_of(locations_[i].function));
      line.add_uint64(pprof::kLine, locations_[i].line);
      used[index_of(locations_[i].function)] = true;
    }
    const std::vector<std::string> labels = printable_labels(profile_);
    for (std::size_t i = 0; i < used.size(); ++i) {
      if (!used[i]) continue;
      protozero::pbf_writer function(out_, pprof::kFunction);
      function.add_uint64(pprof::kId, i);
      function.add_uint64(pprof::kName, string_id(labels[i]));
      function.add_uint64(pprof::kFilename,
                          string_id(printable(source_key(profile_.functions[i]))));
      function.add_uint64(pprof::kStartLine, profile_.functions[i].line);
    }
  }

  const Profile& profile_;
  std::vector<Weight> weights_;
  FlameTree tree_;
  std::string bytes_;
  protozero::pbf_writer out_;
  std::vector<std::string> strings_;
  KeyedRows<std::string> string_keys_;
  std::vector<SourceLine> locations_;
  KeyedRows<std::pair<std::uint64_t, std::uint64_t>> location_keys_;
};

}  // namespace

void write_pprof(const Profile& profile, const ReportOptions& options, Sink& sink) {
  sink.write(gzip(PprofEncoder(profile, options).encode()));
}

}  // namespace perilune::profiler
