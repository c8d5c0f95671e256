#include "profiler/recorder/recorder.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <set>
#include <system_error>
#include <utility>

#include "profiler/recorder/segment_writer.h"
#include "profiler/recorder/worker_feed.h"
#include "profiler/system/process_counters.h"

namespace perilune::profiler {
namespace {

// A slice ends up to a second after its first moment, and must be on disk within two.
constexpr Nanoseconds kWritePeriod = kSecond / 2;
// Less than the ten seconds that service managers commonly allow between SIGTERM and SIGKILL.
constexpr Nanoseconds kDrainLimit = 5 * kSecond;
constexpr Nanoseconds kCompressionLimit = 2 * kSecond;
constexpr Nanoseconds kFlushLimit = 60 * kSecond;
// A trace can make events faster than any folder holds them. It keeps at least this many rounds.
constexpr std::uint64_t kRoundsOfEvents = 8;
// Of workers that left while the disk stalled.
constexpr std::size_t kMostLastIncrements = 64;

bool is_lack_of_space(int error) { return error == ENOSPC || error == EDQUOT || error == EFBIG; }

std::string describe_failure(const std::string& folder, int error) {
  return "cannot record into '" + folder + "': " +
         (error == EMSGSIZE
              ? "a heap snapshot, or half a second of the profile, is larger than max_total_size"
              : std::generic_category().message(error));
}

}  // namespace

// A round takes an increment from every worker and writes them all.
class Recorder::Writer : public std::enable_shared_from_this<Writer> {
 public:
  Writer(const Config& config, Warn warn)
      : folder_(config.record),
        segments_(config.record, config.max_file_size, config.max_total_size),
        warn_(std::move(warn)) {}

  // The first round is the opening of a segment. Returns as `await_round` does.
  std::optional<int> start() {
    if (!job_.start(0, [self = shared_from_this()] { return self->step(); })) return EAGAIN;
    Lock lock(mutex_);
    return await(lock, kDrainLimit);
  }
  void stop() { job_.abandon(); }

  // Has a round written, and returns its errno. There is none if it takes longer than `limit`.
  std::optional<int> await_round(Nanoseconds limit, bool syncs) {
    Lock lock(mutex_);
    wants_sync_ |= syncs;
    ++asked_;
    job_.wake();
    return await(lock, limit);
  }

  void add(const Engine& profiler, Metrics& metrics) {
    const Lock lock(feeds_mutex_);
    const std::string& given = profiler.worker_name();
    std::string name = given;
    for (int number = 2; names_.contains(name);) name = given + " #" + std::to_string(number++);
    feeds_.emplace_back(profiler, &metrics, *names_.insert(name).first);
  }

  void remove(const Engine& profiler) {
    Lock lock(feeds_mutex_);
    const auto found = std::ranges::find_if(
        feeds_, [&](const WorkerFeed& feed) { return &feed.profiler() == &profiler; });
    if (found == feeds_.end()) return;
    WorkerFeed feed = std::move(*found);
    feeds_.erase(found);
    names_.erase(feed.name());
    lock.unlock();
    feed.metrics().close_last_frame();
    Profile increment = *feed.take(true);
    lock.lock();
    last_increments_.push_back(std::move(increment));
    if (last_increments_.size() <= kMostLastIncrements) return;
    Dropped::all_of(last_increments_.front()).count_in(last_increments_.back());
    last_increments_.erase(last_increments_.begin());
  }

  void cut_slices() {
    process_counters(0);  // The slices share this reading, and so read no file under the lock.
    const Lock lock(feeds_mutex_);
    for (const WorkerFeed& feed : feeds_) feed.metrics().cut_slice();
  }

  void warn_once(const std::string& text) {
    if (warn_ && !has_warned_.exchange(true)) warn_(text);
  }
  [[nodiscard]] const std::string& folder() const { return folder_; }

 private:
  Nanoseconds step() {
    Lock lock(mutex_);
    const bool is_due = asked_ > done_ || steady_now() >= next_write_;
    const bool is_opening = done_ == 0;
    const std::uint64_t round = asked_;
    const bool syncs = is_due && std::exchange(wants_sync_, false);
    lock.unlock();
    if (is_due) next_write_ = steady_now() + kWritePeriod;
    int error = ENOMEM;
    try {
      if (is_due) {
        error = is_opening ? segments_.prepare() : write_round(syncs);
      } else if (segments_.has_work()) {
        segments_.compress_step();
      }
    } catch (const std::bad_alloc&) {
      // The next round may find memory.
    }
    if (is_due) finish_round(round, error);
    return segments_.has_work() ? steady_now() : next_write_;
  }

  std::optional<int> await(Lock& lock, Nanoseconds limit) {
    const std::uint64_t round = asked_;
    // Workers that leave one after another share one time limit.
    if (is_stalled_ && limit <= kDrainLimit) return std::nullopt;
    is_stalled_ =
        !round_done_.wait_until(lock, steady_now() + limit, [&] { return done_ >= round; });
    return is_stalled_ ? std::nullopt : std::optional(last_error_);
  }

  void finish_round(std::uint64_t round, int error) {
    const Lock lock(mutex_);
    done_ = round;
    last_error_ = error;
    is_stalled_ = false;
    round_done_.notify_all();
  }

  int write_round(bool syncs) {
    Lock lock(feeds_mutex_);
    std::vector<Profile> increments = std::exchange(last_increments_, {});
    for (WorkerFeed& feed : feeds_) {
      if (std::optional<Profile> increment = feed.take(false)) {
        increments.push_back(*std::move(increment));
      }
    }
    const bool is_deserted = feeds_.empty() && !increments.empty();
    lock.unlock();

    // Readers count a recording's time from its first part.
    std::ranges::sort(increments, {}, [](const Profile& increment) {
      return increment.start_unix_ns + increment.stretch.from_ns;
    });
    int error = write(std::move(increments));
    if (error == 0 && syncs) error = segments_.sync();
    if (error != 0) warn_once(describe_failure(folder_, error) + "; the program goes on");
    if (!is_deserted) return error;
    segments_.seal();
    const Nanoseconds deadline = steady_now() + kCompressionLimit;
    while (segments_.has_work() && steady_now() < deadline) segments_.compress_step();
    return error;
  }

  int write(std::vector<Profile> increments) {
    std::vector<EncodedPart> parts;
    for (Profile& increment : increments) {
      std::exchange(dropped_, {}).count_in(increment);
      drop_events_past(segments_.folder().capacity() / kRoundsOfEvents, increment);
      std::ranges::move(encode_increment(std::move(increment), segments_.part_limit(), last_part_),
                        std::back_inserter(parts));
    }
    if (parts.empty()) return 0;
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
  // These four are the job's own.
  SegmentWriter segments_;
  Dropped dropped_;  // Not yet told of in any part.
  std::uint64_t last_part_ = 0;
  Nanoseconds next_write_ = 0;

  Warn warn_;
  std::atomic<bool> has_warned_ = false;

  // Neither lock is held while a segment is written.
  Mutex feeds_mutex_;
  std::vector<WorkerFeed> feeds_;
  std::set<std::string> names_;
  std::vector<Profile> last_increments_;

  Mutex mutex_;
  Condition round_done_;
  std::uint64_t asked_ = 1;
  std::uint64_t done_ = 0;
  int last_error_ = 0;
  bool wants_sync_ = false;
  bool is_stalled_ = false;

  BackgroundJob job_;
};

absl::StatusOr<std::shared_ptr<Recorder>> Recorder::open(const Config& config, Warn warn) {
  std::error_code failure;
  std::filesystem::create_directories(config.record, failure);
  int error = failure.value();
  if (error == 0 || is_lack_of_space(error)) {
    std::shared_ptr<Recorder> recorder(
        new Recorder(std::make_shared<Writer>(config, std::move(warn))));
    const int opening = recorder->writer_->start().value_or(0);
    if (error != 0 || opening == 0 || is_lack_of_space(opening)) return recorder;
    error = opening;
  }
  return absl::InvalidArgumentError(describe_failure(config.record, error));
}

Recorder::Recorder(std::shared_ptr<Writer> writer) : writer_(std::move(writer)) {}

Recorder::~Recorder() { writer_->stop(); }

void Recorder::add(const Profiler& profiler, Metrics& metrics) {
  writer_->add(Engine::of(profiler), metrics);
}

void Recorder::remove(const Profiler& profiler) {
  writer_->remove(Engine::of(profiler));
  if (writer_->await_round(kDrainLimit, false)) return;
  writer_->warn_once("the end of the recording in '" + writer_->folder() +
                     "' may be lost: the disk does not answer");
}

void Recorder::hurry(Nanoseconds limit) { writer_->await_round(limit, false); }

absl::Status Recorder::flush() {
  writer_->cut_slices();
  const int error = writer_->await_round(kFlushLimit, true).value_or(ETIMEDOUT);
  if (error == 0) return absl::OkStatus();
  return absl::UnavailableError(describe_failure(writer_->folder(), error));
}

}  // namespace perilune::profiler
