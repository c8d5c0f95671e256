#include "profiler/export/formats.h"

#include <array>

#include "absl/strings/match.h"
#include "profiler/capture/capture_writer.h"
#include "profiler/report/printable.h"

namespace perilune::profiler {
namespace {

void write_capture(const Profile& profile, const ReportOptions&, Sink& sink) {
  encode_capture(profile, [&sink](std::string_view bytes) { sink.write(bytes); });
}

const char* lacks_heap(const Profile& profile) {
  return profile.heaps.empty() ? kNoHeapSnapshot : nullptr;
}

const char* lacks_stacks(const Profile& profile) {
  return profile.mode == Mode::Metrics ? "mode metrics keeps no stacks; record with --profile"
                                       : nullptr;
}

const char* lacks_counts(const Profile& profile) {
  if (profile.figures[Figure::Work] == Accuracy::Exact) return nullptr;
  return "this profile has no exact line counts; record it with --profile-line-counts, and don't "
         "filter it";
}

using enum OutputFormat::Trait;

// An extension comes before any that it ends with.
constexpr auto kFormats = std::to_array<OutputFormat>({
    {".plcap", "capture; loses nothing", write_capture, WeightUse::None, kHoldsEvents | kHoldsHeap},
    {".folded", "folded stacks", write_folded, WeightUse::ByStack, kWholeNumbers},
    {".txt", "text report", write_text_report, WeightUse::ByFunction, kHoldsHeap},
    {".html", "interactive report", write_html, WeightUse::ByFunction, kHoldsEvents | kHoldsHeap},
    {".svg", "flame graph", write_svg, WeightUse::ByStack, 0, lacks_stacks},
    {".pb.gz", "pprof", write_pprof, WeightUse::ByStack, kWholeNumbers},
    {".pprof", "pprof", write_pprof, WeightUse::ByStack, kWholeNumbers},
    {".speedscope.json", "speedscope", write_speedscope, WeightUse::ByStack},
    {".trace.json", "Chrome trace, for Perfetto and DevTools", write_chrome_trace, WeightUse::None,
     kHoldsEvents},
    {".json", "the report table", write_json_report, WeightUse::None, kHoldsHeap},
    {".callgrind", "Callgrind", write_callgrind, WeightUse::ByFunction, kWholeNumbers},
    {".dot", "Graphviz call graph", write_dot, WeightUse::ByFunction},
    {".heapsnapshot", "V8 heap snapshot, for Chrome DevTools", write_v8_heap, WeightUse::None,
     kHoldsHeap, lacks_heap},
    {".lcov", "coverage, for genhtml", write_lcov, WeightUse::None, 0, lacks_counts},
});

}  // namespace

std::span<const OutputFormat> output_formats() { return kFormats; }

const OutputFormat* find_format(std::string_view path) {
  for (const OutputFormat& format : kFormats) {
    if (absl::EndsWithIgnoreCase(std::string(path), std::string(format.extension))) return &format;
  }
  return nullptr;
}

std::vector<std::string> printable_labels(const Profile& profile) {
  std::vector<std::string> labels;
  labels.reserve(profile.functions.size());
  for (const Function& function : profile.functions) {
    const std::string label = function.label();
    labels.push_back(label.empty() ? "(unnamed)" : printable(label));
  }
  return labels;
}

}  // namespace perilune::profiler
