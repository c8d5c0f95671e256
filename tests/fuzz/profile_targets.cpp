#include "profiler/capture/input.h"
#include "profiler/core/flags.h"
#include "profiler/export/formats.h"
#include "profiler/export/output.h"
#include "tests/fuzz/targets.h"

namespace perilune::fuzz {

void run_options(std::string_view input) {
  const auto flags = profiler::Flags::parse(input);
  if (!flags.ok()) return require(!flags.status().message().empty());
  const auto config = flags->config();
  if (config.ok() && config->has_value()) require((*config)->validate().ok());
}

// Whatever is read must be fit for every view and format, and our own capture of it must be read.
void run_saved_profile(std::string_view input) {
  using namespace profiler;
  const auto read = read_input(bytes_of_text(input));
  if (!read.ok()) return require(!read.status().message().empty());
  const Profile& profile = read->profile;

  const ReportOptions options{.weight = static_cast<Weight>(input.size() % kWeightCount),
                              .max_stacks = input.size() % 2 * 5};
  const auto options_for = [&](WeightUse use) {
    return check_weight(profile, options.weight, use).ok() ? options : ReportOptions{};
  };
  for (const View& view : all_views()) {
    TextPage page(false);
    view.print(profile, options_for(view.weight_use), page);
    require(page.text().find('\x1b') == std::string::npos, view.name);
  }
  for (const OutputFormat& format : output_formats()) {
    const std::string bytes =
        render_output(profile, format.extension, options_for(format.weight_use));
    if (format.extension == ".plcap") require(read_input(bytes_of_text(bytes)).ok());
  }
}

}  // namespace perilune::fuzz
