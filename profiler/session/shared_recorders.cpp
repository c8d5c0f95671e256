#include "profiler/session/shared_recorders.h"

#include <map>

#include "absl/cleanup/cleanup.h"
#include "profiler/session/messages.h"
#include "profiler/system/locks.h"
#include "profiler/system/threads.h"

namespace perilune::profiler {
namespace {

struct Recorders : PerProcess<Recorders> {
  struct OfFolder {
    std::weak_ptr<Recorder> recorder;
    bool is_opening = false;
  };

  Mutex mutex;
  Condition opened;
  std::map<std::string, OfFolder> by_folder;
};

}  // namespace

absl::StatusOr<std::shared_ptr<Recorder>> shared_recorder(const Config& config,
                                                          const ProgramStream& errors) {
  Recorders& all = Recorders::get();
  Lock lock(all.mutex);
  std::erase_if(all.by_folder, [](const auto& entry) {
    return entry.second.recorder.expired() && !entry.second.is_opening;
  });
  all.opened.wait(lock, [&] { return !all.by_folder[config.record].is_opening; });
  Recorders::OfFolder& known = all.by_folder[config.record];
  if (std::shared_ptr<Recorder> recorder = known.recorder.lock()) return recorder;

  // Only those who want this very folder wait for its disk.
  known.is_opening = true;
  lock.unlock();
  absl::StatusOr<std::shared_ptr<Recorder>> recorder = absl::ResourceExhaustedError("");
  const absl::Cleanup publish = [&] {
    lock.lock();
    known = {.recorder = recorder.value_or(nullptr)};
    all.opened.notify_all();
  };
  recorder = Recorder::open(
      config, [errors](const std::string& text) { complain(errors, "warning: " + text); });
  return {recorder};
}

}  // namespace perilune::profiler
