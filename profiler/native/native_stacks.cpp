#include "profiler/native/native_stacks.h"

#include <atomic>
#include <cerrno>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "profiler/core/hash_table.h"
#include "profiler/native/builtin_frames.h"
#include "profiler/native/chain_catcher.h"
#include "profiler/native/symbol_files.h"

namespace perilune::profiler {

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
  // All that belongs to one process, and so is made anew in a forked child.
  struct Sources {
    explicit Sources(Engine& profiler) : catcher(profiler) {}

    ChainCatcher catcher;
    SymbolFiles symbols;
  };
  // The functions of one sample's frames, by their object and their place in it.
  using Functions = HashMap<std::pair<std::uint32_t, std::uint32_t>, FunctionId>;

  void profile_began() noexcept override;
  void profile_ended() noexcept override;
  void complete(Profile& profile, const SnapshotOptions& options) const override;
  void before_fork() override {}
  void after_fork(bool in_child) override { is_inherited_ |= in_child; }

  std::span<const Chain> take(NodeId node) noexcept override;
  void discard() noexcept override;

  void follow_runtime();
  void collect();
  FunctionId define(const Unwinder& unwinder, MachineFrame frame);
  Chain chain_of(const Unwinder& unwinder, std::span<const MachineFrame> frames, Functions& known);

  Engine& profiler_;
  const Runtime& runtime_;
  std::unique_ptr<Sources> sources_;
  bool is_inherited_ = false;
  HashMap<NodeId, Chain> last_chains_;
  std::vector<Chain> fresh_chains_;
  std::atomic<bool> awaits_first_chain_ = false;
  std::atomic<bool> lacks_names_ = false;
  bool has_failed_ = false;
};

NativeStacks::NativeStacks(Profiler& profiler, const Runtime& runtime)
    : chains_(std::make_unique<Chains>(Engine::of(profiler), runtime)) {}

NativeStacks::~NativeStacks() = default;

void NativeStacks::Chains::profile_began() noexcept {
  const Config& config = profiler_.config();
  const bool is_wanted = config.native && config.mode != Mode::Metrics && profiler_.running();
  awaits_first_chain_ = is_wanted;
  lacks_names_ = has_failed_ = false;
  last_chains_.clear();
  if (!is_wanted) return;
  profiler_.set_native_chains(this);
  discard();
}

void NativeStacks::Chains::profile_ended() noexcept {
  profiler_.set_native_chains(nullptr);
  sources_.reset();
  last_chains_ = {};
}

void NativeStacks::Chains::follow_runtime() {
  if (std::exchange(is_inherited_, false)) sources_.reset();
  if (!sources_) sources_ = std::make_unique<Sources>(profiler_);
  if (!runtime_.is_inside()) return sources_->catcher.leave_thread();
  const absl::Status status = sources_->catcher.enter_this_thread();
  if (status.ok() || has_failed_) return;
  profiler_.add_note({true, absl::StrCat("no native stacks: ", status.message())});
  has_failed_ = true;
  awaits_first_chain_ = false;
}

void NativeStacks::Chains::discard() noexcept {
  const int saved_errno = errno;
  fresh_chains_ = std::vector<Chain>();
  try {
    follow_runtime();
  } catch (const std::bad_alloc&) {
    profiler_.note_lack_of_memory();
  }
  errno = saved_errno;
}

// None if its name is not certain.
FunctionId NativeStacks::Chains::define(const Unwinder& unwinder, MachineFrame frame) {
  if (frame.object == MachineFrame::kGeneratedCode) {
    return profiler_.define({.kind = FunctionKind::Native, .name = "(generated code)"});
  }
  const LoadedObject* object = unwinder.object_of(frame);
  if (object == nullptr) return FunctionId::None;
  const auto function = sources_->symbols.function_at(*object, object->start + frame.function);
  return function ? profiler_.define(*function) : FunctionId::None;
}

NativeChains::Chain NativeStacks::Chains::chain_of(const Unwinder& unwinder,
                                                   std::span<const MachineFrame> frames,
                                                   Functions& known) {
  Chain chain;
  for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame) {
    const auto [entry, is_new] = known.try_emplace({frame->object, frame->function});
    if (is_new) entry->second = define(unwinder, *frame);
    if (entry->second == FunctionId::None) {
      lacks_names_ = true;
      break;
    }
    chain.push_back(entry->second);
  }
  return chain;
}

void NativeStacks::Chains::collect() {
  if (!sources_ || is_inherited_) return;
  const ChainCatcher::Collection collection(sources_->catcher);
  if (collection.stacks().empty()) return;
  BuiltinFrames builtin(collection.unwinder(), runtime_.running_builtin(),
                        runtime_.interpreter_code());
  Functions known;
  for (const MachineStack& stack : collection.stacks()) {
    const std::span<const MachineFrame> frames = builtin.within(stack);
    if (!frames.empty()) awaits_first_chain_ = false;
    fresh_chains_.push_back(chain_of(collection.unwinder(), frames, known));
  }
}

std::span<const NativeChains::Chain> NativeStacks::Chains::take(NodeId node) noexcept {
  const int saved_errno = errno;
  fresh_chains_.clear();
  try {
    collect();
    if (!fresh_chains_.empty()) {
      last_chains_[node] = fresh_chains_.back();
    }
  } catch (const std::bad_alloc&) {
    profiler_.note_lack_of_memory();
  }
  errno = saved_errno;
  const auto last = last_chains_.find(node);
  if (!fresh_chains_.empty() || last == last_chains_.end()) return fresh_chains_;
  return {&last->second, 1};
}

void NativeStacks::Chains::complete(Profile& profile, const SnapshotOptions& options) const {
  if (lacks_names_) {
    profile.notes.push_back(
        {.text = "some native frames are left out, and their time is with their callers: a library "
                 "had been replaced or deleted since it was loaded, or its disk was slow"});
  }
  if (awaits_first_chain_ && options.with_owed_time) {
    profile.notes.push_back(
        {.text = "no native stacks: none was caught inside a builtin; one is taken for every 10 ms "
                 "of processor time, and none while the program waits or blocks signals"});
  }
}

}  // namespace perilune::profiler
