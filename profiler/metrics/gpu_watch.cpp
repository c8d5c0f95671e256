#include "profiler/metrics/gpu_watch.h"

#include <tuple>

#include <utility>
#include "profiler/system/files/file_threads.h"
#include "profiler/system/locks.h"
#include "profiler/system/threads.h"

namespace perilune::profiler {
namespace {

constexpr Nanoseconds kLongestWaitForDriver = 10'000'000;

}  // namespace

struct GpuWatch::Shared : PerProcess<Shared> {
  Nanoseconds read() noexcept {
    Lock lock(mutex);
    // A job that was abandoned may still be in the driver.
    if (std::exchange(is_reading, true)) return steady_now() + kSecond;
    lock.unlock();
    std::vector<Reading> fresh;
    try {
      if (!cards) cards.emplace();
      if (cards->has_driver()) drivers_descriptors = DescriptorTable::of_this_thread();
      fresh = cards->read();
    } catch (const std::bad_alloc&) {
      // There is a gap until the next reading.
    }
    lock.lock();
    is_reading = false;
    readings = std::move(fresh);
    has_read.notify_all();
    return cards && !cards->has_driver() ? kNoDeadline : steady_now() + kSecond;
  }

  // These two belong to whoever set `is_reading`.
  std::optional<GpuReadings> cards;
  DescriptorTable drivers_descriptors;

  Mutex mutex;
  Condition has_read;
  int watchers = 0;
  bool is_reading = false;
  Nanoseconds patience_ends = 0;  // Set by the first to wait, so that many states wait only once.
  std::optional<std::vector<Reading>> readings;
  BackgroundJob job;
};

bool GpuWatch::is_started() const { return shared_ != nullptr && shared_->is_current(); }

void GpuWatch::start() {
  if (is_started()) return;
  Shared& shared = Shared::get();
  const Lock lock(shared.mutex);
  shared_ = &shared;
  if (shared.watchers++ != 0) return;
  shared.readings.reset();
  shared.patience_ends = 0;
  std::ignore = shared.job.start(0, [&shared] { return shared.read(); });
}

void GpuWatch::stop() noexcept {
  if (!is_started()) return;
  Shared& shared = *std::exchange(shared_, nullptr);
  const Lock lock(shared.mutex);
  if (--shared.watchers == 0) shared.job.abandon();
}

void GpuWatch::await_first_reading() const noexcept {
  if (!is_started()) return;
  Lock lock(shared_->mutex);
  if (shared_->patience_ends == 0) shared_->patience_ends = steady_now() + kLongestWaitForDriver;
  shared_->has_read.wait_until(lock, shared_->patience_ends,
                               [this] { return shared_->readings.has_value(); });
}

std::vector<Reading> GpuWatch::latest() const {
  if (!is_started()) return {};
  const Lock lock(shared_->mutex);
  return shared_->readings.value_or(std::vector<Reading>());
}

}  // namespace perilune::profiler
