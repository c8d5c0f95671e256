// A recording that may still be growing, held in memory so that any range of it opens at once.
//
// Each part is kept compressed, beside the little that plots need, and goes when its segment does.
// So memory follows the size of the folder. Any thread may call it.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "profiler/analysis/combining/merge.h"
#include "profiler/analysis/narrowing/stretches.h"
#include "profiler/capture/capture_reader.h"

namespace perilune::profiler {

struct Selection {
  Window window{};
  std::optional<std::string> worker{};  // Its name, as a page shows it.
  std::int64_t process = 0;             // Unless it is 0, only that process's.
  bool by_frames = false;  // Exactly the frames in the window, and not the increments around it.
};

class FollowedRecording {
 public:
  explicit FollowedRecording(std::string folder) : folder_(std::move(folder)) {}

  struct Extent {
    Nanoseconds origin = 0;  // Timestamps count from here. It stays as old segments go.
    Nanoseconds from = 0;    // These three are since the Unix epoch, and 0 while it is empty.
    Nanoseconds until = 0;
    std::string problem{};
  };
  // Reads what has been written since the last call.
  Extent catch_up();

  // Frames with only the totals of their trees, the collector's pauses as events, and slow zones.
  Profile outline(const Window& window);
  Profile profile(const Selection& selection);
  // Allocations since the oldest part that it has ever read, and the live heap of the workers that
  // wrote last.
  Profile heap();

 private:
  struct Part {
    Window extent;
    CapturePart outline;
    std::string compressed;
  };
  struct Segment {
    std::uint64_t file_size = 0;
    std::uint64_t position = 0;  // After its last whole part.
    bool is_closed = false;
    std::string damage;
    std::vector<std::shared_ptr<const Part>> parts;
  };

  void read_more(const std::string& path, Segment& segment);
  std::shared_ptr<const Part> keep(CapturePart part);
  std::vector<std::shared_ptr<const Part>> parts_in(const Window& window, Nanoseconds& origin);

  const std::string folder_;
  std::mutex mutex_;
  std::map<std::string, Segment> segments_;
  std::optional<Nanoseconds> origin_;
  ProfileMerger heap_;
};

}  // namespace perilune::profiler
