#include "profiler/capture/input.h"

#include <cerrno>
#include <system_error>

#include "profiler/capture/capture_reader.h"
#include "profiler/capture/folded_reader.h"
#include "profiler/capture/part_sum.h"
#include "profiler/capture/recording_reader.h"
#include "profiler/capture/segments.h"

namespace perilune::profiler {

absl::StatusOr<Input> read_input(ByteSource source, const InputOptions& options) {
  ByteStream stream(std::move(source));
  Input input;
  absl::StatusOr<Profile> profile =
      looks_like_capture(stream.peek(kCaptureHeaderBytes))
          ? read_capture(stream, options.range)
          : read_folded(stream, options.folded_weight, input.warnings);
  if (!profile.ok()) return profile.status();
  if (options.range.is_set() && profile->count_scale != 0) {
    return absl::InvalidArgumentError("folded stacks have no times to take a range of");
  }
  input.profile = *std::move(profile);
  input.profile.is_incomplete |= !stream.fault().empty();
  return input;
}

absl::StatusOr<Input> read_input_file(const std::string& path, const InputOptions& options) {
  if (path != "-" && is_folder(path)) {
    absl::StatusOr<Profile> profile = read_recording(path, options.range, options.progress);
    if (!profile.ok()) return profile.status();
    return Input{*std::move(profile)};
  }
  const File file = path == "-" ? File::borrow(0) : File::open(path, File::Use::Read);
  const std::optional<FileStatus> status = file ? file.status() : std::nullopt;
  if (!status) return absl::NotFoundError(std::generic_category().message(errno));
  const std::uint64_t size = status->kind == FileStatus::Kind::Regular ? status->size : 0;
  std::uint64_t done = 0;
  const auto read_with_progress = [&](std::span<char> buffer) {
    const std::ptrdiff_t count = file.read(buffer);
    if (count > 0 && options.progress)
      options.progress(done += static_cast<std::uint64_t>(count), size);
    return count;
  };
  return read_input(read_with_progress, options);
}

}  // namespace perilune::profiler
