#include "agent/agent_profiler.h"

#include <cerrno>

#include "agent/anatomy.h"
#include "agent/binding.h"
#include "agent/frames.h"
#include "agent/heap_walk.h"
#include "agent/states.h"
#include "agent/thread_peek.h"
#include "profiler/session/messages.h"
#include "profiler/session/visit.h"
#include "profiler/system/program.h"

namespace perilune::agent {
namespace {

using profiler::Accuracy;
using profiler::Figure;
using profiler::Mode;

// Where no allocation is picked, the heap's size is still read after each so many bytes.
constexpr std::size_t kBytesBetweenHeapReadings = std::size_t{256} << 10;
// Each free looks through this many of the picks that wait for a safe point.
constexpr std::size_t kMostWaitingPicks = 1024;

// By TypeId: the first is for all that Lua doesn't name, which in 5.1 and LuaJIT is everything.
constexpr std::array<std::pair<int, const char*>, 6> kTypes{{{LUA_TNIL, "other"},
                                                             {LUA_TTABLE, "table"},
                                                             {LUA_TSTRING, "string"},
                                                             {LUA_TFUNCTION, "closure"},
                                                             {LUA_TUSERDATA, "userdata"},
                                                             {LUA_TTHREAD, "coroutine"}}};

profiler::TypeId type_of(int kind) {
  const auto* const found = std::ranges::find(kTypes, kind, &std::pair<int, const char*>::first);
  return static_cast<profiler::TypeId>(found != kTypes.end() ? found - kTypes.begin() : 0);
}

int collect_in_full(lua_State* L) {
  lua_gc(L, LUA_GCCOLLECT, 0);
  return 0;
}

profiler::Setup agent_setup() {
  profiler::Setup setup{.program = profiler::program_name(),
                        .limits = {{Figure::Allocations, Accuracy::Estimated},
                                   {Figure::LiveHeap, Accuracy::Estimated},
                                   {Figure::Peak, Accuracy::Estimated},
                                   {Figure::Zones, Accuracy::Sampled},
                                   {Figure::Tasks, Accuracy::Absent},
                                   {Figure::Gc, Accuracy::Absent}},
                        .vm = vm_name()};
  for (const auto& [kind, name] : kTypes) setup.allocation_types.emplace_back(name);
  return setup;
}

}  // namespace

AgentProfiler::AgentProfiler(lua_State* main) : StateProfiler(agent_setup()), main_(main) {
  profiler().set_stack_peeker(this);
}

absl::Status AgentProfiler::prepare(const profiler::Config& config) {
  if (config.mode == Mode::Trace) {
    return absl::InvalidArgumentError("mode trace needs the perilune VM, and this is " + vm_name() +
                                      "; use sample" + (host.is_jit() ? "" : " or count"));
  }
  if (config.line_counts) {
    return absl::InvalidArgumentError("line_counts needs the perilune VM, and this is " +
                                      vm_name());
  }
  kept_heap_ = nullptr;
  if (allocator_.reserve(main_)) return absl::OkStatus();
  return absl::ResourceExhaustedError("the agent profiles at most 1,024 states at once");
}

void AgentProfiler::remark(const char* text, bool is_warning) noexcept try {
  profiler().add_note({is_warning, text});
} catch (const std::bad_alloc&) {
  profiler().note_lack_of_memory();
}

void AgentProfiler::state_changed(profiler::StateChange change) noexcept {
  if (change == profiler::StateChange::Active) return;
  const profiler::Config& config = profiler().config();
  tracks_live_heap_ = profiler().running() && config.live_heap && config.mode != Mode::Metrics;
  if (change != profiler::StateChange::Collecting) picks_.clear();
  stack_.forget_outer_frames();
  if (profiler().running() != std::exchange(is_following_, profiler().running())) {
    if (is_following_) {
      allocator_.install(main_);
      begin_following();
    } else {
      end_following();
      stack_.forget_all_threads();
      allocator_.uninstall(main_);
    }
  }
  allocator_.follow(next_gap(), tracks_live_heap_ || sees_every_free());
}

void AgentProfiler::watch_allocator_again() {
  forget_threads();
  stack_.forget_all_threads();
  picks_.clear();
  view_ = {.thread = main_};
  allocator_.install(main_);
  allocator_.follow(next_gap(), tracks_live_heap_ || sees_every_free());
}

void AgentProfiler::note_caller(lua_State* L) {
  system_thread_ = pthread_self();
  if (is_following_ && !has_seen_every_free()) watch_allocator_again();
  view_ = {.thread = L};
  if (!is_following_) return;
  follow_thread(L);
  stack_.close_ended_zones(L);
  charge_picks();
}

bool AgentProfiler::begin_safe_point(const Viewpoint& view) {
  system_thread_ = pthread_self();
  view_ = {.thread = view.thread != nullptr ? view.thread : main_};
  session().follow_process();
  if (!profiler().collecting()) return false;
  view_ = view;
  view_.is_sample = true;
  if (view.thread != nullptr) stack_.close_ended_zones(view.thread);
  // An allocation may set the collector off, but is not the collector's.
  if (view.on_top == profiler::FunctionId::GarbageCollector) {
    view_.on_top = profiler::FunctionId::None;
  }
  charge_picks();
  view_.on_top = view.on_top;
  return true;
}

// The last hint stays for the sample: nothing else has run since that allocation.
void AgentProfiler::charge_picks() {
  // Reading a stack may allocate, and so add a pick.
  for (std::size_t index = 0; index < picks_.size(); ++index) {
    const PendingPick pending = picks_[index];
    view_.hint = pending.hint;
    profiler().charge_allocation(pending.pick, pending.type, pending.block);
  }
  picks_.clear();
}

void AgentProfiler::walk_stack(profiler::StackWalk& walk) {
  if (!has_seen_every_free()) return;
  stack_.walk(walk, view_, main_, threads_that_may_be_active());
}

profiler::PeekedStack AgentProfiler::peek_stack() const {
  const auto threads = [this] {
    return host.is_jit() ? std::span(&view_.thread, 1) : threads_that_may_be_active();
  };
  return peek_active_threads(main_, threads, ids_);
}

void AgentProfiler::summon() {
  note_summons();
  hook_for_summons();
}

void AgentProfiler::answer_summons(lua_State* L) {
  if (!is_summoned_.exchange(false)) return;
  listen_for_visitors();
  note_caller(L);
  const auto describe = [&] { return describe_threads(L, main_, ids_); };
  profiler::Visit::answer({session(), this, introspection::default_mode(), describe});
}

std::string AgentProfiler::stacks_from_outside() const {
  return describe_threads_from_outside(main_, ids_);
}

const void* AgentProfiler::interpreter_code() const {
  return reinterpret_cast<const void*>(host.gettop);
}

bool AgentProfiler::picks_allocations() {
  return profiler().collecting(Mode::Sample) && profiler().config().track_allocations;
}

std::size_t AgentProfiler::next_gap() {
  return picks_allocations() ? profiler().allocation_gap() : kBytesBetweenHeapReadings;
}

std::size_t AgentProfiler::picked(void* block, std::size_t size, int kind,
                                  std::size_t gap_left) noexcept {
  profiler().note_heap();
  if (!picks_allocations()) return next_gap();
  constexpr std::size_t kLargestPartOfConstructor = 1024;
  const bool may_be_unnoted = host.version == 501 || host.version >= 504;
  if (!may_be_unnoted || size > kLargestPartOfConstructor) hint_.table = LineHint::Table::No;
  if (may_be_unnoted && kind == LUA_TTABLE) hint_.table = LineHint::Table::Yes;
  if (kind > LUA_TNIL && kind != LUA_TTABLE) hint_.table = LineHint::Table::No;
  const PendingPick pending{profiler().pick_allocation(size, gap_left), type_of(kind), block,
                            std::exchange(hint_, {})};
  try {
    picks_.push_back(pending);
  } catch (const std::bad_alloc&) {
    profiler().note_lack_of_memory();
  }
  if (!stack_.is_resting()) request_safe_point_here();
  // One call of a C function may allocate without end. Its stack stays the same meanwhile.
  if (picks_.size() > kMostWaitingPicks) {
    const auto same = std::ranges::find(picks_, pending.type, &PendingPick::type);
    if (same != picks_.end() - 1) {
      same->pick.count += pending.pick.count;
      same->pick.bytes += pending.pick.bytes;
      picks_.pop_back();
    }
  }
  return next_gap();
}

void AgentProfiler::releasing(void* block, std::size_t size) noexcept {
  if (size == anatomy().thread_size) {
    auto* thread =
        reinterpret_cast<lua_State*>(static_cast<char*>(block) + anatomy().thread_offset);
    stack_.forget_thread(thread);
    if (view_.thread == thread) view_.thread = main_;
  }
  if (!tracks_live_heap_) return;
  profiler().freed(block);
  for (PendingPick& pending : picks_) {
    if (pending.block == block) pending.block = nullptr;
  }
}

profiler::HeapActivity AgentProfiler::take_heap_activity() {
  // Some Luas don't answer inside a finalizer.
  if (const int kibibytes = lua_gc(main_, LUA_GCCOUNT, 0); kibibytes >= 0) {
    bytes_in_use_ = (static_cast<std::uint64_t>(kibibytes) << 10) +
                    static_cast<std::uint64_t>(lua_gc(main_, LUA_GCCOUNTB, 0));
  }
  return {.allocated_bytes = allocator_.take_allocated(),
          .peak_bytes = bytes_in_use_,
          .bytes_in_use = bytes_in_use_};
}

void AgentProfiler::collect_if_changed(lua_State* L) {
  const auto is_changed = [this] {
    constexpr std::uint64_t kLittle = 16;  // One part in this many.
    const auto in_use = static_cast<std::uint64_t>(std::max(lua_gc(main_, LUA_GCCOUNT, 0), 0))
                        << 10;
    return in_use > bytes_when_collected_ + (bytes_when_collected_ / kLittle);
  };
  const profiler::Profiler::OwnWork own_work(profiler());
  if (!is_changed()) return;
  call_protected(L, collect_in_full, nullptr);
  bytes_when_collected_ = take_heap_activity().bytes_in_use;
}

// A collection runs finalizers, which `exit` would not have run, and it can't be made inside one.
void AgentProfiler::collect_garbage() {
  if (may_collect_) return collect_if_changed(view_.thread);
  if (bytes_when_collected_ != 0 && bytes_in_use_ <= bytes_when_collected_ * 9 / 8) return;
  remark(profiler::kLiveHeapHasGarbage);
}

void AgentProfiler::keep_heap_snapshot(lua_State* L) noexcept try {
  const profiler::Profiler::OwnWork own_work(profiler());
  kept_heap_ = nullptr;
  kept_heap_ = walk_heap(L, main_, profiler(), ids_);
  allocated_when_kept_ = profiler().progress().allocated_bytes;
} catch (const std::bad_alloc&) {
  profiler().note_lack_of_memory();
}

absl::StatusOr<profiler::HeapSnapshotPointer> AgentProfiler::snapshot_heap(bool is_closing) {
  constexpr std::uint64_t kLittleAllocation = 4096;
  if (is_closing && kept_heap_ &&
      profiler().progress().allocated_bytes - allocated_when_kept_ <= kLittleAllocation) {
    return std::move(kept_heap_);
  }
  // At `os.exit` the script's frames are still there. Otherwise only the agent's own can be.
  if (is_closing && !has_level(main_, 1)) {
    remark(
        "the snapshot was taken after the script had ended, so it lacks what only the main chunk's "
        "own variables held; to see those, call profiler.heap_snapshot(FILE) in the script");
  }
  lua_State* const L = view_.thread;
  profiler::HeapSnapshotPointer heap = walk_heap(L, main_, profiler(), ids_);
  if (!is_closing) call_protected(L, collect_in_full, nullptr);
  if (heap) return heap;
  return absl::ResourceExhaustedError("not enough memory");
}

void AgentProfiler::begin_closing(lua_State* L) {
  note_caller(L);
  may_collect_ = true;
  session().begin_closing();
  may_collect_ = false;
}

void AgentProfiler::close() {
  note_caller(main_);
  // The only frame is that of the agent's own finalizer.
  view_.skips_thread = true;
  session().begin_closing();
  session().leave_process();
  // A forked child that ran no Lua has ended no profile.
  profiler().stop();
}

}  // namespace perilune::agent
