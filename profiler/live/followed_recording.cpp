#include "profiler/live/followed_recording.h"

#include <algorithm>
#include <utility>

#include "profiler/analysis/tree_builder.h"
#include "profiler/capture/capture_writer.h"
#include "profiler/capture/part_stream.h"
#include "profiler/capture/part_sum.h"
#include "profiler/report/printable.h"

namespace perilune::profiler {
namespace {

// A worker writes twice a second for as long as it runs, and one that was killed says no goodbye.
constexpr Nanoseconds kSilenceOfEndedWorker = 2'000'000'000;

Window extent_of(const Profile& part) {
  Window extent{part.stretch.from_ns, part.stretch.until_ns};
  if (part.stretch == Stretch{}) extent.until = part.wall_time_ns;
  for (const Frame& frame : part.frames.kept) {
    extent.from = std::min(extent.from, frame.start_ns);
    extent.until = std::max(extent.until, frame.start_ns + frame.duration_ns);
  }
  return {part.start_unix_ns + extent.from, part.start_unix_ns + extent.until};
}

Profile outline_of(const Profile& part) {
  Profile outline{.mode = part.mode,
                  .start_unix_ns = part.start_unix_ns,
                  .workers = part.workers,
                  .metrics = part.metrics,
                  .system_metrics = part.system_metrics,
                  .stretch = {part.stretch.from_ns, part.stretch.until_ns}};
  for (const Frame& frame : part.frames.kept) {
    outline.frames.kept.push_back(frame);
    outline.frames.kept.back().tree = {{{.self = subtree_weights(frame.tree).front()}}};
  }
  if (!part.zone_runs.empty()) {
    outline.functions = part.functions;
    outline.zone_runs = part.zone_runs;
  }
  for (Event event : part.events) {
    event.stack = NodeId::Root;
    if (event.kind == EventKind::GcPause) outline.events.push_back(event);
  }
  drop_idle_functions(outline);
  return outline;
}

bool has_worker(const Profile& part, const Selection& selection) {
  return !selection.worker || std::ranges::any_of(part.workers, [&](const Worker& worker) {
    return printable(worker.name) == *selection.worker &&
           (selection.process == 0 || selection.process == worker.process_id);
  });
}

}  // namespace

std::shared_ptr<const FollowedRecording::Part> FollowedRecording::keep(CapturePart part) {
  std::string bytes = capture_header();
  encode_part(part.profile, 0, part.coverage, [&](std::string_view chunk) { bytes += chunk; });
  auto kept = std::make_shared<Part>(
      Part{extent_of(part.profile), {outline_of(part.profile), Coverage::Increment}, gzip(bytes)});
  kept->compressed.shrink_to_fit();
  part.profile.frames = {};
  part.profile.events = {};
  part.profile.zone_runs = {};
  part.profile.stretch.unfinished_ns = 0;
  heap_.add(part.profile, part.coverage).IgnoreError();  // The units of a capture are always times.
  return kept;
}

void FollowedRecording::read_more(const std::string& path, Segment& segment) {
  const File file = open_either_form(path);
  if (!file || file.size() == std::exchange(segment.file_size, file.size())) return;
  ByteStream bytes(bytes_of_file(file));
  bytes.skip_to(segment.position);
  CaptureReader reader(bytes);
  while (std::optional<CapturePart> part = reader.next_part()) {
    // The rest of it is being written.
    if (!part->ended) continue;
    segment.position = bytes.position();
    segment.parts.push_back(keep(*std::move(part)));
  }
  segment.is_closed = reader.closed();
  if (!reader.damage().empty()) segment.damage = reader.damage().front();
  if (!reader.status().ok()) segment.damage = std::string(reader.status().message());
}

FollowedRecording::Extent FollowedRecording::catch_up() {
  const std::lock_guard lock(mutex_);
  const absl::StatusOr<std::vector<std::string>> paths = captures_in_folder(folder_);
  if (paths.ok()) {
    std::erase_if(segments_, [&](const auto& entry) {
      return !std::binary_search(paths->begin(), paths->end(), entry.first);
    });
    for (const std::string& path : *paths) {
      if (Segment& segment = segments_[path]; !segment.is_closed) read_more(path, segment);
    }
  }
  Extent extent;
  // The program makes the folder when it starts.
  if (!paths.ok() && (status_of(folder_) || !segments_.empty())) {
    extent.problem = folder_ + ": " + std::string(paths.status().message());
  }
  for (const auto& [path, segment] : segments_) {
    if (!segment.damage.empty()) extent.problem = path + ": " + segment.damage;
    for (const auto& part : segment.parts) {
      const Profile& outline = part->outline.profile;
      const Nanoseconds from = outline.start_unix_ns + outline.stretch.from_ns;
      extent.from = extent.from == 0 ? from : std::min(extent.from, from);
      extent.until = std::max(extent.until, part->extent.until);
    }
  }
  if (!origin_ && extent.from != 0) origin_ = extent.from;
  extent.origin = origin_.value_or(0);
  return extent;
}

std::vector<std::shared_ptr<const FollowedRecording::Part>> FollowedRecording::parts_in(
    const Window& window, Nanoseconds& origin) {
  const std::lock_guard lock(mutex_);
  origin = origin_.value_or(0);
  std::vector<std::shared_ptr<const Part>> parts;
  for (const auto& [path, segment] : segments_) {
    // The part just before the window says how long a call had lasted by then.
    constexpr Nanoseconds kLookBack = 1'000'000'000;
    for (const auto& part : segment.parts) {
      if (part->extent.until + kLookBack >= window.from && part->extent.from <= window.until) {
        parts.push_back(part);
      }
    }
  }
  return parts;
}

Profile FollowedRecording::outline(const Window& window) {
  Nanoseconds origin = 0;
  const auto parts = parts_in(window, origin);
  PartSum sum(origin, window);
  for (const auto& part : parts) sum.add(part->outline).IgnoreError();
  return sum.result().value_or(Profile());
}

Profile FollowedRecording::profile(const Selection& selection) {
  Nanoseconds origin = 0;
  const auto parts = parts_in(selection.window, origin);
  PartSum sum(origin, selection.window);
  if (selection.by_frames) sum.prefer_frames();
  for (const auto& part : parts) {
    if (!has_worker(part->outline.profile, selection)) continue;
    ByteStream bytes(bytes_of_text(part->compressed));
    if (std::optional<CapturePart> whole = CaptureReader(bytes).next_part()) {
      sum.add(*std::move(whole)).IgnoreError();
    }
  }
  return sum.result().value_or(Profile());
}

Profile FollowedRecording::heap() {
  const std::lock_guard lock(mutex_);
  heap_.drop_live_heap_of_silent_workers(kSilenceOfEndedWorker);
  return heap_.result();
}

}  // namespace perilune::profiler
