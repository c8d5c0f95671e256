#include "profiler/recorder/recorder.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <tuple>
#include <utility>

#include "profiler/recorder/segment_writer.h"
#include "profiler/recorder/worker_feed.h"

namespace perilune::profiler {
namespace {

using Steady = std::chrono::steady_clock;

// A slice ends up to a second after its first moment, and must be on disk within two.
constexpr std::chrono::milliseconds kWritePeriod{500};
// Less than the ten seconds that service managers commonly allow between SIGTERM and SIGKILL.
constexpr std::chrono::seconds kDrainLimit{5};
constexpr std::chrono::seconds kCompressionLimit{2};
constexpr std::chrono::seconds kFlushLimit{60};
// A trace can make events faster than any folder holds them. It keeps at least this many rounds.
constexpr std::uint64_t kRoundsOfEvents = 8;
// Of workers that left while the disk stalled.
constexpr std::size_t kMostLastIncrements = 64;

int make_folders(const std::string& path) {
  for (std::size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    const std::string folder = path.substr(0, end);
    if (mkdir(folder.c_str(), 0777) == 0) continue;
    const int error = errno;
    if (!is_folder(folder)) return error == EEXIST ? ENOTDIR : error;
  }
  return 0;
}

bool is_lack_of_space(int error) { return error == ENOSPC || error == EDQUOT || error == EFBIG; }

std::string describe_failure(const std::string& folder, int error) {
  return "cannot record into '" + folder + "': " +
         (error == EMSGSIZE ? "half a second of the profile is larger than max_total_size"
                            : std::generic_category().message(error));
}

}  // namespace

class Recorder::Writer {
 public:
  Writer(const Config& config, Warn warn)
      : folder_(config.record),
        segments_(config.record, config.max_file_size, config.max_total_size),
        warn_(std::move(warn)) {}

  void run() {
    // The first round is the opening of a segment.
    finish_round(1, segments_.prepare());
    auto next_write = Steady::now() + kWritePeriod;
    for (;;) {
      std::unique_lock lock(mutex_);
      const auto is_wanted = [this] { return stopping_ || asked_ > done_; };
      if (!segments_.has_work()) wake_.wait_until(lock, next_write, is_wanted);
      if (stopping_) return;
      const bool is_due = is_wanted() || Steady::now() >= next_write;
      const std::uint64_t round = asked_;
      const bool syncs = is_due && std::exchange(wants_sync_, false);
      lock.unlock();
      if (is_due) next_write = Steady::now() + kWritePeriod;
      int error = ENOMEM;
      try {
        if (is_due) {
          error = write_round(syncs);
        } else {
          segments_.compress_step();
        }
      } catch (const std::bad_alloc&) {
        // The next round may find memory.
      }
      if (is_due) finish_round(round, error);
    }
  }

  // Has a round written, and returns its errno. There is none if it takes longer than `limit`.
  std::optional<int> await_round(Steady::duration limit, bool syncs) {
    std::unique_lock lock(mutex_);
    wants_sync_ |= syncs;
    ++asked_;
    wake_.notify_one();
    return await(lock, limit);
  }
  std::optional<int> await_opening() {
    std::unique_lock lock(mutex_);
    return await(lock, kDrainLimit);
  }

  void add(const Engine& profiler, Metrics& metrics) {
    const std::lock_guard lock(feeds_mutex_);
    const std::string& given = profiler.worker_name();
    std::string name = given;
    for (int number = 2; std::ranges::find(feeds_, name, &WorkerFeed::name) != feeds_.end();) {
      name = given + " #" + std::to_string(number++);
    }
    feeds_.emplace_back(profiler, metrics, name);
  }

  void remove(const Engine& profiler) {
    const std::lock_guard lock(feeds_mutex_);
    const auto found = std::ranges::find_if(
        feeds_, [&](const WorkerFeed& feed) { return &feed.profiler() == &profiler; });
    if (found == feeds_.end()) return;
    WorkerFeed feed = std::move(*found);
    feeds_.erase(found);
    feed.metrics().close_last_frame();
    last_increments_.push_back(feed.take(true));
    if (last_increments_.size() <= kMostLastIncrements) return;
    Dropped::all_of(last_increments_.front()).count_in(last_increments_.back());
    last_increments_.erase(last_increments_.begin());
  }

  void cut_slices() {
    const std::lock_guard lock(feeds_mutex_);
    for (const WorkerFeed& feed : feeds_) feed.metrics().cut_slice();
  }

  // False if the thread is stuck.
  bool stop() {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    wake_.notify_one();
    return !is_stalled_;
  }

  void warn_once(const std::string& text) {
    if (warn_ && !has_warned_.exchange(true)) warn_(text);
  }
  [[nodiscard]] const std::string& folder() const { return folder_; }

 private:
  std::optional<int> await(std::unique_lock<std::mutex>& lock, Steady::duration limit) {
    const std::uint64_t round = asked_;
    // Workers that leave one after another share one time limit.
    if (is_stalled_ && limit <= kDrainLimit) return std::nullopt;
    is_stalled_ = !round_done_.wait_for(lock, limit, [&] { return done_ >= round; });
    return is_stalled_ ? std::nullopt : std::optional(last_error_);
  }

  void finish_round(std::uint64_t round, int error) {
    const std::lock_guard lock(mutex_);
    done_ = round;
    last_error_ = error;
    is_stalled_ = false;
    round_done_.notify_all();
  }

  int write_round(bool syncs) {
    std::unique_lock lock(feeds_mutex_);
    std::vector<Profile> increments = std::exchange(last_increments_, {});
    for (WorkerFeed& feed : feeds_) increments.push_back(feed.take(false));
    const bool is_deserted = feeds_.empty() && !increments.empty();
    lock.unlock();

    int error = 0;
    for (Profile& increment : increments) {
      if (const int failure = write(std::move(increment))) error = failure;
    }
    if (error == 0 && syncs) error = segments_.sync();
    if (error != 0) warn_once(describe_failure(folder_, error) + "; the program goes on");
    if (!is_deserted) return error;
    segments_.seal();
    const auto deadline = Steady::now() + kCompressionLimit;
    while (segments_.has_work() && Steady::now() < deadline) segments_.compress_step();
    return error;
  }

  int write(Profile increment) {
    std::exchange(dropped_, {}).count_in(increment);
    drop_events_past(segments_.folder().capacity() / kRoundsOfEvents, increment);
    const std::vector<EncodedPart> parts =
        encode_increment(std::move(increment), segments_.part_limit(), last_part_);
    int error = 0;
    SegmentFolder::Turn turn(segments_.folder());
    for (const EncodedPart& part : parts) {
      if (const int failure = segments_.append(turn, part.bytes)) {
        dropped_ += part.if_lost;
        error = failure;
      }
    }
    return error;
  }

  const std::string folder_;
  // These three are the thread's own.
  SegmentWriter segments_;
  Dropped dropped_;  // Not yet told of in any part.
  std::uint64_t last_part_ = 0;

  Warn warn_;
  std::atomic<bool> has_warned_ = false;

  // Neither lock is held while a segment is written.
  std::mutex feeds_mutex_;
  std::vector<WorkerFeed> feeds_;
  std::vector<Profile> last_increments_;

  std::mutex mutex_;
  std::condition_variable wake_, round_done_;
  std::uint64_t asked_ = 1;
  std::uint64_t done_ = 0;
  int last_error_ = 0;
  bool wants_sync_ = false;
  bool is_stalled_ = false;
  bool stopping_ = false;
};

absl::StatusOr<std::shared_ptr<Recorder>> Recorder::open(const Config& config, Warn warn) {
  int error = make_folders(config.record);
  std::shared_ptr<Recorder> recorder;
  if (error == 0 || is_lack_of_space(error)) {
    try {
      recorder.reset(new Recorder(std::make_shared<Writer>(config, std::move(warn))));
      const int opening = recorder->writer_->await_opening().value_or(0);
      if (error != 0 || opening == 0 || is_lack_of_space(opening)) return recorder;
      error = opening;
    } catch (const std::system_error& failure) {
      error = failure.code().value();
    }
  }
  return absl::InvalidArgumentError(describe_failure(config.record, error));
}

Recorder::Recorder(std::shared_ptr<Writer> writer)
    : writer_(std::move(writer)), thread_(std::make_unique<std::thread>()), process_(getpid()) {
  *thread_ = start_thread_without_signals("perilune-record", [writer = writer_] { writer->run(); });
}

Recorder::~Recorder() {
  if (process_ != getpid()) {
    // The thread is not here, so its share keeps the writer, whose locks may be held for good.
    std::ignore = thread_.release();
  } else if (writer_->stop()) {
    thread_->join();
  } else {
    thread_->detach();
  }
}

void Recorder::add(const Profiler& profiler, Metrics& metrics) {
  writer_->add(Engine::of(profiler), metrics);
}

void Recorder::remove(const Profiler& profiler) {
  writer_->remove(Engine::of(profiler));
  if (writer_->await_round(kDrainLimit, false)) return;
  writer_->warn_once("the end of the recording in '" + writer_->folder() +
                     "' may be lost: the disk does not answer");
}

absl::Status Recorder::flush() {
  writer_->cut_slices();
  const int error = writer_->await_round(kFlushLimit, true).value_or(ETIMEDOUT);
  if (error == 0) return absl::OkStatus();
  return absl::UnavailableError(describe_failure(writer_->folder(), error));
}

}  // namespace perilune::profiler
