#include "profiler/export/output.h"

#include "profiler/export/destination.h"
#include "profiler/export/formats.h"

namespace perilune::profiler {

std::string_view output_extension(std::string_view path) {
  const OutputFormat* format = find_format(path);
  return format == nullptr ? std::string_view() : format->extension;
}

bool output_holds_events(std::string_view path) {
  const OutputFormat* format = find_format(path);
  return format != nullptr && format->has(OutputFormat::kHoldsEvents);
}

bool output_holds_heap(std::string_view path) {
  const OutputFormat* format = find_format(path);
  return format != nullptr && format->has(OutputFormat::kHoldsHeap);
}

absl::Status check_output(const std::string& path) { return Destination(path).check(); }

absl::Status write_output(const Profile& profile, const std::string& path,
                          const ReportOptions& options) {
  return Destination(path).write(profile, options);
}

std::string render_output(const Profile& profile, std::string_view extension,
                          const ReportOptions& options) {
  Sink sink;
  find_format(extension)->write(profile, options, sink);
  return sink.take();
}

std::string folded_stacks(const Profile& profile, Weight weight, std::size_t max_stacks) {
  return render_output(profile, ".folded", {.weight = weight, .max_stacks = max_stacks});
}

void print_summary(const Profile& profile, Weight weight) {
  const auto stream = ProgramStream::standard_error();
  stream.write(summary_text(profile, weight, stream));
}

}  // namespace perilune::profiler
