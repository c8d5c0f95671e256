#include "profiler/native/native_stacks.h"

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <mutex>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "profiler/engine/store/make_room.h"
#include "profiler/native/chain_catcher.h"
#include "profiler/native/symbols.h"
#include "profiler/native/unwinder.h"

namespace perilune::profiler {
namespace {

std::uintptr_t object_file_of(std::uintptr_t address) {
  Dl_info place{};
  dladdr(reinterpret_cast<void*>(address), &place);
  return reinterpret_cast<std::uintptr_t>(place.dli_fbase);
}

}  // namespace

class NativeStacks::Chains final : private Companion, private NativeChains {
 public:
  Chains(Engine& profiler, const Runtime& runtime) : profiler_(profiler), runtime_(runtime) {
    profiler.add_companion(*this);
  }
  Chains(const Chains&) = delete;
  Chains& operator=(const Chains&) = delete;
  ~Chains() override {
    profiler_.set_native_chains(nullptr);
    profiler_.remove_companion(*this);
  }

 private:
  struct Place {
    std::uintptr_t function_start = 0;
    std::uintptr_t object_file = 0;
    FunctionId function = FunctionId::None;  // Defined when it is first shown.
  };

  void profile_began() noexcept override;
  void profile_ended() noexcept override;
  void complete(Profile& profile, const SnapshotOptions& options) const override;
  void before_fork() override { mutex_.lock(); }
  void after_fork(bool in_child) override;

  std::span<const Chain> take(NodeId node) noexcept override;
  void discard() noexcept override;

  void watch_this_thread();
  Place& place_of(std::uintptr_t address);
  Chain chain_inside_builtin(std::span<const std::uintptr_t> addresses);

  Engine& profiler_;
  const Runtime& runtime_;
  std::unique_ptr<ChainCatcher> catcher_;
  absl::flat_hash_map<std::uintptr_t, Place> places_;
  absl::flat_hash_map<NodeId, Chain> last_chains_;
  std::vector<Chain> fresh_chains_;
  std::atomic<bool> is_wanted_ = false;
  std::atomic<bool> has_chains_ = false;

  mutable std::mutex mutex_;  // Guards the two below. No other is taken while it is held.
  mutable Symbols symbols_;
  std::string failure_;
};

NativeStacks::NativeStacks(Profiler& profiler, const Runtime& runtime)
    : chains_(std::make_unique<Chains>(Engine::of(profiler), runtime)) {}

NativeStacks::~NativeStacks() = default;

void NativeStacks::Chains::profile_began() noexcept {
  const Config& config = profiler_.config();
  is_wanted_ = config.native && config.mode != Mode::Metrics && profiler_.running();
  has_chains_ = false;
  places_.clear();
  last_chains_.clear();
  if (!is_wanted_) return;
  try {
    catcher_ = std::make_unique<ChainCatcher>(profiler_);
    watch_this_thread();
    profiler_.set_native_chains(this);
  } catch (const std::bad_alloc&) {
    profiler_.note_lack_of_memory();
  }
}

void NativeStacks::Chains::watch_this_thread() {
  std::string failure(catcher_->watch_this_thread().message());
  const std::lock_guard lock(mutex_);
  failure_ = std::move(failure);
}

void NativeStacks::Chains::profile_ended() noexcept {
  profiler_.set_native_chains(nullptr);
  catcher_.reset();
}

void NativeStacks::Chains::after_fork(bool in_child) {
  mutex_.unlock();
  if (in_child && catcher_) catcher_->abandon_timer();
}

NativeStacks::Chains::Place& NativeStacks::Chains::place_of(std::uintptr_t address) {
  make_room(places_);
  const auto [entry, is_new] = places_.try_emplace(address);
  if (is_new) entry->second = {function_start(address), object_file_of(address)};
  return entry->second;
}

// Leaves out the runtime's own frames, which called the builtin.
NativeChains::Chain NativeStacks::Chains::chain_inside_builtin(
    std::span<const std::uintptr_t> addresses) {
  const auto builtin = reinterpret_cast<std::uintptr_t>(runtime_.running_builtin());
  auto end = std::ranges::find(
      addresses, builtin, [&](std::uintptr_t address) { return place_of(address).function_start; });
  if (end != addresses.end()) {
    ++end;
  } else {
    // It ended in a tail call, so its frames are those outside the runtime's library.
    const std::uintptr_t own =
        place_of(reinterpret_cast<std::uintptr_t>(&object_file_of)).object_file;
    const auto is_own = [&](std::uintptr_t address) {
      return place_of(address).object_file == own;
    };
    end = addresses.begin();
    if (place_of(builtin).object_file != own) end = std::find_if_not(end, addresses.end(), is_own);
    end = std::find_if(end, addresses.end(), is_own);
  }
  Chain chain;
  while (end != addresses.begin()) {
    Place& place = place_of(*--end);
    if (place.function == FunctionId::None) {
      place.function = profiler_.define(locate_native_function(place.function_start));
    }
    chain.push_back(place.function);
  }
  return chain;
}

std::span<const NativeChains::Chain> NativeStacks::Chains::take(NodeId node) noexcept {
  const int saved_errno = errno;
  fresh_chains_.clear();
  try {
    const ChainCatcher::Collection collection(*catcher_);
    for (const ChainCatcher::Caught& caught : collection.chains()) {
      fresh_chains_.push_back(chain_inside_builtin(std::span(caught.addresses).first(caught.size)));
      if (!fresh_chains_.back().empty()) has_chains_ = true;
    }
    make_room(last_chains_);
    if (!fresh_chains_.empty()) last_chains_[node] = fresh_chains_.back();
  } catch (const std::bad_alloc&) {
    profiler_.note_lack_of_memory();
  }
  errno = saved_errno;
  const auto last = last_chains_.find(node);
  if (!fresh_chains_.empty() || last == last_chains_.end()) return fresh_chains_;
  return {&last->second, 1};
}

void NativeStacks::Chains::discard() noexcept {
  {
    const ChainCatcher::Collection emptied(*catcher_);
  }
  try {
    if (!catcher_->watches_this_thread()) watch_this_thread();
  } catch (const std::bad_alloc&) {
    profiler_.note_lack_of_memory();
  }
}

void NativeStacks::Chains::complete(Profile& profile, const SnapshotOptions& options) const {
  const std::lock_guard lock(mutex_);
  symbols_.name_functions(profile.functions);
  if (!is_wanted_) return;
  if (!failure_.empty()) {
    profile.notes.push_back({true, "no native stacks: " + failure_});
  } else if (!has_chains_ && options.with_owed_time) {
    profile.notes.push_back(
        {true,
         "no native stacks: none was caught inside a builtin; one is taken for every 10 ms of "
         "processor time, and none while the program waits or blocks signals"});
  }
}

}  // namespace perilune::profiler
