#include <protozero/pbf_writer.hpp>

#include "absl/strings/str_cat.h"
#include "profiler/analysis/flat_figures.h"
#include "profiler/analysis/keyed_rows.h"
#include "profiler/analysis/source_text.h"
#include "profiler/capture/byte_stream.h"
#include "profiler/core/hash_table.h"
#include "profiler/export/exported_tree.h"
#include "profiler/export/formats.h"
#include "profiler/export/line_shares.h"
#include "profiler/report/key_figures.h"
#include "profiler/report/printable.h"
#include "profiler/report/units.h"
#include "profiler/system/clocks.h"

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
  kPeriodType = 11,
  kPeriod = 12,
  kDefaultSampleType = 14,
};
enum ValueTypeField : std::uint8_t { kType = 1, kUnit = 2 };
enum SampleField : std::uint8_t { kLocationIds = 1, kValues = 2 };
enum MappingField : std::uint8_t {
  kMemoryLimit = 3,
  kMappingFile = 5,
  kHasFunctions = 7,
  kHasFilenames = 8,
  kHasLineNumbers = 9
};
enum LocationField : std::uint8_t { kMappingId = 2, kAddress = 3, kLines = 4 };
enum LineField : std::uint8_t { kFunctionId = 1, kLine = 2 };
enum FunctionField : std::uint8_t { kName = 2, kFilename = 4, kStartLine = 5 };
// Of a mapping, a location and a function alike.
constexpr std::uint8_t kId = 1;
}  // namespace pprof

// Pyroscope refuses more.
constexpr std::size_t kMostPprofSamples = 16'000;
constexpr std::size_t kMostPprofBytes = std::size_t{4} << 20;
constexpr std::uint64_t kAddressLimit = std::uint64_t{1} << 62;

// Scrapers tell locations apart by their addresses, from one scrape to the next.
std::uint64_t lasting_address(const Function& function, std::uint32_t line) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : absl::StrCat(function.label(), "#", function.ordinal, ":", line)) {
    hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  }
  return 1 + (hash % (kAddressLimit / 2));
}

class PprofEncoder {
 public:
  // `lost` has the same functions, and its costs are written as negative.
  PprofEncoder(const Profile& profile, const Profile* lost, const ReportOptions& options)
      : profile_(profile), weights_(exported_weights(profile, options.weight)), out_(bytes_) {
    for (const Weight weight : lost != nullptr ? stack_weights(*lost) : std::vector<Weight>()) {
      if (std::ranges::count(weights_, weight) == 0) weights_.push_back(weight);
    }
    string_id("");
    add_sample_types();
    add_samples(profile, options, 1);
    if (lost != nullptr) add_samples(*lost, options, -1);
    add_mapping();
    add_locations_and_functions();
    out_.add_int64(pprof::kTimeNanos, profile_.start_unix_ns);
    out_.add_int64(pprof::kDurationNanos, profile_.wall_time_ns);
    for (const std::string& text : strings_) out_.add_string(pprof::kStringTable, text);
  }

  [[nodiscard]] const std::string& bytes() const { return bytes_; }
  // Above 1 if it is too large for a scraper.
  [[nodiscard]] double load() const {
    return std::max(static_cast<double>(samples_) / kMostPprofSamples,
                    static_cast<double>(bytes_.size()) / kMostPprofBytes);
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

    // Scrapers name a series after this.
    const bool is_of_heap =
        weights_.front() >= Weight::AllocBytes && weights_.front() != Weight::Work;
    constexpr std::int64_t kUsualHz = 1000;
    out_.add_int64(pprof::kPeriod,
                   is_of_heap ? 1 : kSecond / (profile_.hz > 0 ? profile_.hz : kUsualHz));
    protozero::pbf_writer type(out_, pprof::kPeriodType);
    type.add_uint64(pprof::kType, string_id(is_of_heap ? "space" : "cpu"));
    type.add_uint64(pprof::kUnit, string_id(is_of_heap ? "bytes" : "nanoseconds"));
  }

  void add_samples(const Profile& profile, const ReportOptions& options, int sign) {
    FlameTree tree = exported_tree(profile, options, weights_).tree;
    divide_counts(tree, whole_count_divisor(profile));
    // A stack's cost is at a line of its innermost script frame. Other frames show their first.
    std::vector<NodeId> script_nodes(tree.nodes.size());
    std::vector<std::uint64_t> first_lines;
    LineShares lines(profile);
    for (std::size_t i = 0; i < tree.nodes.size(); ++i) {
      const TreeNode& node = tree.nodes[i];
      const Function& function = profile_.function(node.function);
      script_nodes[i] = function.kind == FunctionKind::Script ? static_cast<NodeId>(i)
                                                              : script_nodes[index_of(node.parent)];
      lines.expect(tree[script_nodes[i]].function, node.self);
      first_lines.push_back(location_id(node.function, function.line));
    }
    std::vector<std::uint64_t> stack;
    for (std::size_t i = 0; i < tree.nodes.size(); ++i) {
      const FunctionId script = tree[script_nodes[i]].function;
      for (const LineShare& share : lines.deal(script, tree.nodes[i].self)) {
        stack.clear();
        for (auto node = static_cast<NodeId>(i); node != NodeId::Root || stack.empty();
             node = tree[node].parent) {
          stack.push_back(node == script_nodes[i] ? location_id(script, share.line)
                                                  : first_lines[index_of(node)]);
        }
        add_sample(stack, share.weights, sign);
      }
    }
  }

  void add_sample(const std::vector<std::uint64_t>& stack, const Weights& weights, int sign) {
    ++samples_;
    protozero::pbf_writer sample(out_, pprof::kSample);
    sample.add_packed_uint64(pprof::kLocationIds, stack.begin(), stack.end());
    protozero::packed_field_int64 values(sample, pprof::kValues);
    for (const Weight weight : weights_) values.add_element(sign * weights[weight]);
  }

  // Tells pprof that the names are all there, so that it looks for no binary.
  void add_mapping() {
    protozero::pbf_writer mapping(out_, pprof::kMapping);
    mapping.add_uint64(pprof::kId, 1);
    mapping.add_uint64(pprof::kMemoryLimit, kAddressLimit);
    mapping.add_uint64(pprof::kMappingFile, string_id(printable(profile_title(profile_))));
    for (const auto flag : {pprof::kHasFunctions, pprof::kHasFilenames, pprof::kHasLineNumbers})
      mapping.add_bool(flag, true);
  }

  // Parca wants the ids of each table to be 1 to N, in order.
  void add_locations_and_functions() {
    std::vector<FunctionId> functions;
    KeyedRows<std::pair<std::uint64_t, std::uint64_t>> function_keys;
    HashSet<std::uint64_t> addresses;
    for (std::size_t i = 0; i < locations_.size(); ++i) {
      const auto [function, number] = locations_[i];
      std::uint64_t address = lasting_address(profile_.function(function), number);
      while (!addresses.insert(address).second) ++address;
      protozero::pbf_writer location(out_, pprof::kLocation);
      location.add_uint64(pprof::kId, i + 1);
      location.add_uint64(pprof::kMappingId, 1);
      location.add_uint64(pprof::kAddress, address);
      protozero::pbf_writer line(location, pprof::kLines);
      line.add_uint64(pprof::kFunctionId,
                      1 + function_keys.place(functions, {index_of(function), 0}, function));
      line.add_uint64(pprof::kLine, number);
    }
    const std::vector<std::string> labels = printable_labels(profile_);
    for (std::size_t i = 0; i < functions.size(); ++i) {
      const Function& definition = profile_.function(functions[i]);
      protozero::pbf_writer function(out_, pprof::kFunction);
      function.add_uint64(pprof::kId, i + 1);
      function.add_uint64(pprof::kName, string_id(labels[index_of(functions[i])]));
      function.add_uint64(pprof::kFilename, string_id(printable(source_key(definition))));
      function.add_uint64(pprof::kStartLine, definition.line);
    }
  }

  const Profile& profile_;
  std::vector<Weight> weights_;
  std::size_t samples_ = 0;
  std::string bytes_;
  protozero::pbf_writer out_;
  std::vector<std::string> strings_;
  KeyedRows<std::string> string_keys_;
  std::vector<SourceLine> locations_;
  KeyedRows<std::pair<std::uint64_t, std::uint64_t>> location_keys_;
};

}  // namespace

std::string pprof_of_change(const Profile& gained, const Profile* lost, ReportOptions options) {
  constexpr std::size_t kFewestStacks = 50;
  // Whoever asks for more stacks than usual has another reader in mind.
  const bool must_fit = options.max_stacks != 0 && options.max_stacks <= ReportOptions().max_stacks;
  for (;;) {
    const PprofEncoder encoder(gained, lost, options);
    if (!must_fit || encoder.load() <= 1 || options.max_stacks < kFewestStacks) {
      return gzip(encoder.bytes());
    }
    options.max_stacks =
        static_cast<std::size_t>(0.9 * static_cast<double>(options.max_stacks) / encoder.load()) +
        1;
  }
}

void write_pprof(const Profile& profile, const ReportOptions& options, Sink& sink) {
  sink.write(pprof_of_change(profile, nullptr, options));
}

}  // namespace perilune::profiler
