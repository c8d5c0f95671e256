// Turns ticks into time by stack, function and line.
//
// A tick only notes the clocks. The program's thread then takes the sample before its stack next
// changes, and charges the time between ticks. So neither the delay nor the places at which a
// sample can be taken bias it, and a call that spans many ticks gets them all.
//
// A program that leaves ticks unanswered is blocked, or outside the runtime. It gets no more until
// it answers, and is then charged for those that it missed.
//
// The collector's pauses are timed exactly, and left out of the time between ticks.
#pragma once

#include <atomic>
#include <utility>

#include "profiler/core/companion.h"
#include "profiler/engine/cpu_guess.h"
#include "profiler/engine/current_stack.h"
#include "profiler/engine/put_aside_tally.h"
#include "profiler/engine/store/counter_table.h"
#include "profiler/engine/store/store.h"
#include "profiler/engine/tracer.h"
#include "profiler/engine/zones.h"
#include "profiler/system/ticker.h"

namespace perilune::profiler {

// A sample by one of two timers, one of processor time and one that finds the program waiting. Each
// is charged its own kind of the time that has passed.
struct JitSample {
  bool was_running = false;
  Nanoseconds waited_ns = 0;  // The gaps before the ticks that found it waiting.
  bool was_compiled = false;
  Nanoseconds late_ns = 0;  // The processor time since its last tick, as in a long C call.
};

class Sampler final : private TickListener {
 public:
  Sampler(Store& store, Tracer& tracer, CurrentStack& stack, Zones& zones, Runtime& runtime);

  // For a new profile. The caller holds the lock.
  void clear();
  // Notes where the profile starts, for a run too short to have a sample.
  void note_start();

  // False if there is no ticker to be had. The caller must not hold the lock for these two.
  [[nodiscard]] bool start_ticks() { return ticks_.start(store_.config.hz); }
  void stop_ticks() { ticks_.stop(); }
  // From any thread: a tick that is not the ticker's.
  void tick();
  [[nodiscard]] bool pending() const { return pending_.load(std::memory_order_relaxed); }
  void request() { pending_ = true; }
  void take_sample(const JitSample* jit = nullptr) noexcept;
  void take_jit_sample(JitSample sample) noexcept { take_sample(&sample); }
  // The pending ticks fell inside a probe.
  void charge_to_probes() noexcept;
  void set_native_chains(NativeChains* chains) { native_ = chains; }
  void discard_chains() {
    if (native_ != nullptr) native_->discard();
  }
  // Has the next ticks read the calling thread's CPU time. A call that is one long builtin gives no
  // sample before it ends, which would be too late.
  void follow_thread() {
    if (!store_.clock.is_of_another_thread()) return;
    const std::lock_guard lock(store_.mutex);
    store_.clock.follow_this_thread();
  }
  // Charges a pause of the collector to `node`, which is on top of the stack last found.
  void charge_pause(CallTree::Node& node, Nanoseconds duration) noexcept;

  // The rest needs the lock.

  // Counts the ticks that were missed while none were wanted, and has them come again.
  void catch_up();
  // The time of any pending ticks goes to a later sample.
  void drop_ticks() {
    pending_ticks_ = 0;
    pending_ = false;
  }

  struct Remainder {
    Times times;  // Passed, but not charged yet.
    const CallTree::Node* last_node;
    SourceLine last_line;
    bool has_sample;  // Otherwise `last_node` is where the profile started.
  };
  [[nodiscard]] Remainder remainder() const;
  [[nodiscard]] Nanoseconds charged_cpu_ns() const { return charged_.cpu; }
  [[nodiscard]] std::uint64_t samples() const { return samples_; }
  [[nodiscard]] Nanoseconds probe_ns() const { return probe_ns_; }
  [[nodiscard]] Nanoseconds put_aside_ns() const { return put_aside_.total(); }
  void copy_lines_to(Profile& profile) const;

  // Takes no tick before this time on the steady clock. If a sample asks for that, it shares the
  // time between with the next, since the stack may change at any point of it.
  void rest_until(Nanoseconds time) { rest_until_ = time; }
  // The runtime took this long to walk a stack. That is overhead, and no function is charged for
  // it.
  void discount(Nanoseconds time) { discounted_ += time; }

 private:
  struct LineTimes {
    using Key = std::pair<FunctionId, std::uint32_t>;
    explicit LineTimes(Key line) : key(line) {}
    void add(Times times) {
      self_ns += times.wall;
      cpu_self_ns += times.cpu;
    }
    Key key;
    Relaxed<Nanoseconds> self_ns, cpu_self_ns;
  };

  // A sample after which no ticks were wanted for a while.
  struct Rest {
    Nanoseconds length = 0;
    CallTree::Node* node = nullptr;
    FunctionId leaf = FunctionId::None;
    LineTimes* line = nullptr;
  };

  bool on_tick() override;
  // The caller holds the lock. False if the profile is not collecting.
  bool note_tick();
  bool was_blocked_at_first_tick();
  Times claim(bool may_block);
  void add_claim(Times times, std::uint64_t samples);
  Times less_discount(Times times);
  Times less_half_of_rest(Times times);
  Times claim(const JitSample& sample);
  Times without_probes(Times times);
  void charge_own(CallTree::Node& node, FunctionId leaf, Times times);
  void charge(CallTree::Node& node, FunctionId leaf, Times times);
  std::span<CallTree::Node*> find_chain_ends(CallTree::Node& node, FunctionKind leaf) noexcept;
  void move_to_chains(CallTree::Node& builtin, std::span<CallTree::Node*> ends, Times times);

  Store& store_;
  Tracer& tracer_;
  CurrentStack& stack_;
  Zones& zones_;
  Runtime& runtime_;
  CounterTable<LineTimes> lines_;
  NativeChains* native_ = nullptr;
  std::array<CallTree::Node*, NativeChains::kMostChains> chain_ends_{};

  std::atomic<bool> pending_ = false;
  Times first_tick_, last_tick_;  // Of those that are pending.
  std::uint64_t pending_ticks_ = 0;
  CpuGuess cpu_guess_;
  PutAsideTally put_aside_;
  long waits_mark_ = 0;
  Times charged_;
  std::uint64_t samples_ = 0;
  Nanoseconds probe_ns_ = 0;
  const CallTree::Node* last_node_ = nullptr;
  SourceLine last_line_;
  bool has_sample_ = false;
  Nanoseconds raw_at_sample_ = 0;
  Nanoseconds traced_at_sample_ = 0;
  Nanoseconds probe_cpu_ = 0;
  Nanoseconds discounted_ = 0;
  Nanoseconds waits_owed_ = 0;  // Time blocked that no `JitSample` has been charged yet.
  bool has_stepped_out_ = false;
  Relaxed<Nanoseconds> rest_until_ = 0;
  Rest last_rest_;
  Ticks ticks_{*this};
};

}  // namespace perilune::profiler
