#include "profiler/engine/sampler.h"

#include <algorithm>

namespace perilune::profiler {
namespace {

// Waking the ticker can take the processor from the program for a shorter time than this.
constexpr Nanoseconds kShortestBlock = 30'000;
// A program that answers sooner than this is spared the cost of stepping out and in.
constexpr std::uint64_t kMostUnansweredTicks = 3;
constexpr Nanoseconds kWaitsSharingLeftover = 32;

}  // namespace

Sampler::Sampler(Store& store, Tracer& tracer, CurrentStack& stack, Zones& zones, Runtime& runtime)
    : store_(store),
      tracer_(tracer),
      stack_(stack),
      zones_(zones),
      runtime_(runtime),
      lines_(store.mutex, store.losses) {}

void Sampler::clear() {
  for (LineTimes& line : lines_.rows()) line.self_ns = line.cpu_self_ns = 0;
  drop_ticks();
  samples_ = 0;
  probe_ns_ = discounted_ = waits_owed_ = 0;
  has_sample_ = false;
  charged_ = {};
  cpu_guess_ = {};
  put_aside_ = {};
  last_node_ = &store_.tree.root();
  last_line_ = {};
  last_rest_ = {};
  raw_at_sample_ = traced_at_sample_ = probe_cpu_ = 0;
}

void Sampler::note_start() {
  if (has_sample_) return;
  stack_.find();
  const CallTree::Node& node = stack_.node();
  const std::lock_guard lock(store_.mutex);
  last_node_ = &node;
}

void Sampler::tick() {
  Lock lock(store_.mutex);
  if (!note_tick()) return;
  lock.unlock();
  runtime_.request_sample();
}

// The ticker serves every state, so it doesn't wait for one. The next tick carries this one's time.
[[gnu::hot]] bool Sampler::on_tick() {
  if (rest_until_ != 0 && steady_now() < rest_until_) [[unlikely]] {
    return true;
  }
  Lock lock(store_.mutex, std::try_to_lock);
  if (!lock) return true;
  const bool is_collecting = note_tick();
  const bool stays = is_collecting && pending_ticks_ < kMostUnansweredTicks && runtime_.is_inside();
  has_stepped_out_ = !stays;
  lock.unlock();
  if (is_collecting) runtime_.request_sample();
  return stays;
}

void Sampler::catch_up() {
  if (!std::exchange(has_stepped_out_, false)) return;
  const Ticks::Missed missed = ticks_.step_in();
  if (missed.ticks == 0 || pending_ticks_ == 0) return;
  const Times now = store_.clock.running();
  const Nanoseconds until_tick = now.wall - missed.since_last - last_tick_.wall;
  if (until_tick <= 0) return;
  const double share =
      static_cast<double>(until_tick) / static_cast<double>(now.wall - last_tick_.wall);
  last_tick_.cpu += static_cast<Nanoseconds>(share * static_cast<double>(now.cpu - last_tick_.cpu));
  last_tick_.wall += until_tick;
  pending_ticks_ += missed.ticks;
  cpu_guess_.note_reading(now);
}

[[gnu::hot]] bool Sampler::note_tick() {
  const ProfileClock& clock = store_.clock;
  if (clock.halted() || store_.config.mode == Mode::Metrics) return false;
  const Nanoseconds wall = clock.running_at(clock.now());
  // A program that has not answered the last tick may well be waiting.
  const bool may_guess = pending_ticks_ == 0 && !clock.injected();
  if (const std::optional<Nanoseconds> cpu = may_guess ? cpu_guess_.at(wall) : std::nullopt) {
    last_tick_ = {wall, *cpu};
  } else {
    last_tick_ = clock.running();
    cpu_guess_.note_reading(last_tick_);
  }
  if (pending_ticks_++ == 0) first_tick_ = last_tick_;
  pending_ = true;
  return true;
}

// The CPU clock is a system call, so it is read only if enough wall time has passed.
bool Sampler::was_blocked_at_first_tick() {
  ProfileClock& clock = store_.clock;
  const Nanoseconds wall = clock.running_at(clock.now()) - first_tick_.wall;
  if (wall <= kShortestBlock) return false;
  const Nanoseconds cpu = clock.running().cpu - first_tick_.cpu;
  return wall - cpu > std::max(kShortestBlock, cpu) && clock.thread_has_blocked(waits_mark_);
}

// Takes the time of the pending ticks. What is not taken goes to a later sample.
Times Sampler::claim(bool may_block) {
  catch_up();
  Times times{last_tick_.wall - charged_.wall, last_tick_.cpu - charged_.cpu};
  if (may_block && was_blocked_at_first_tick()) {
    // The CPU time before that was some other code's.
    times.cpu = std::min(times.cpu, last_tick_.cpu - first_tick_.cpu);
  }
  times = {std::max<Nanoseconds>(times.wall, 0), std::max<Nanoseconds>(times.cpu, 0)};
  add_claim(times, std::exchange(pending_ticks_, 0));
  pending_ = false;
  return times;
}

void Sampler::add_claim(Times times, std::uint64_t samples) {
  ProfileClock& clock = store_.clock;
  charged_.wall += times.wall;
  charged_.cpu += times.cpu;
  samples_ += samples;
  // The ticks read the clock of a thread that the program has left.
  if (clock.follow_this_thread()) charged_.cpu = clock.running().cpu;
  put_aside_.note_sample(charged_, clock);
  clock.refine_rate();
}

Times Sampler::claim(const JitSample& sample) {
  Times times = remainder().times;
  // A sample that also took this would favour whatever delays samples.
  const Nanoseconds late =
      std::clamp<Nanoseconds>(sample.late_ns, 0, std::min(times.cpu, times.wall));
  times = {times.wall - late, times.cpu - late};
  const Nanoseconds off_processor = std::max<Nanoseconds>(times.wall - times.cpu, 0);
  // Being put aside for another process is no wait, and goes to the next sample of running code.
  if (store_.clock.thread_has_blocked(waits_mark_) || waits_owed_ > off_processor) {
    waits_owed_ = off_processor;
  }
  const Nanoseconds waits = waits_owed_;
  // A wait gets what its ticks stand for, and not the shorter waits that no tick fell in. Those
  // have their turn, and what is left over by chance is spread out.
  if (sample.waited_ns > 0) {
    waits_owed_ = std::max<Nanoseconds>(waits_owed_ - sample.waited_ns, 0);
    waits_owed_ -= waits_owed_ / kWaitsSharingLeftover;
  }
  times = sample.was_running ? Times{times.wall - waits_owed_, times.cpu}
                             : Times{.wall = waits - waits_owed_};
  add_claim(times, 1);
  return times;
}

// What a sample is too short to give up is left for the next.
Times Sampler::less_discount(Times times) {
  const Nanoseconds taken = std::min(discounted_, times.wall);
  discounted_ -= taken;
  probe_ns_ += taken;
  return {times.wall - taken, std::max<Nanoseconds>(times.cpu - taken, 0)};
}

Times Sampler::less_half_of_rest(Times times) {
  const Rest rest = std::exchange(last_rest_, {});
  const Nanoseconds wall = std::min(rest.length, times.wall) / 2;
  if (wall <= 0) return times;
  const Times half{wall, std::min(wall, times.cpu / 2)};
  charge_own(*rest.node, rest.leaf, half);
  stack_.add_to_totals(*rest.node, 0, half);
  if (rest.line != nullptr) rest.line->add(half);
  return {times.wall - half.wall, times.cpu - half.cpu};
}

// Takes out of sampled time what `trace`'s probes took of it.
Times Sampler::without_probes(Times times) {
  const Nanoseconds raw = store_.clock.running_at(tracer_.last_charge());
  const Nanoseconds raw_passed = raw - std::exchange(raw_at_sample_, raw);
  const Nanoseconds passed = tracer_.traced() - std::exchange(traced_at_sample_, tracer_.traced());
  if (passed < raw_passed) {
    const double share = static_cast<double>(passed) / static_cast<double>(raw_passed);
    times.wall = static_cast<Nanoseconds>(static_cast<double>(times.wall) * share);
    probe_cpu_ += raw_passed - passed;
  }
  // Probes never wait, so all of their time is CPU time. Ticks and samples don't quite coincide,
  // so a little of it may be left for the next.
  const Nanoseconds taken = std::min(probe_cpu_, times.cpu);
  probe_cpu_ = std::min(probe_cpu_ - taken, times.cpu);
  times.cpu -= taken;
  return times;
}

void Sampler::charge_own(CallTree::Node& node, FunctionId leaf, Times times) {
  store_.tree.add(node, Weight::Time, times.wall);
  store_.tree.add(node, Weight::Cpu, times.cpu);
  store_.functions[leaf].self_ns += times.wall;
  store_.functions[leaf].cpu_self_ns += times.cpu;
}

void Sampler::charge(CallTree::Node& node, FunctionId leaf, Times times) {
  if (store_.traces()) times.wall = 0;
  charge_own(node, leaf, times);
  stack_.add_to_totals(times);
}

std::span<CallTree::Node*> Sampler::find_chain_ends(CallTree::Node& node,
                                                    FunctionKind leaf) noexcept {
  if (native_ == nullptr || leaf != FunctionKind::Builtin) return {};
  std::size_t count = 0;
  for (const NativeChains::Chain& chain : native_->take(node.id)) {
    CallTree::Node* end = &node;
    for (const FunctionId function : chain) end = &store_.tree.descend(*end, function);
    chain_ends_[count++] = end;
  }
  return std::span(chain_ends_).first(count);
}

// Time off the processor stays with the builtin, since no chain is caught then.
void Sampler::move_to_chains(CallTree::Node& builtin, std::span<CallTree::Node*> ends,
                             Times times) {
  if (ends.empty()) return;
  const Nanoseconds wall = store_.traces() ? 0 : std::min(times.wall, times.cpu);
  const Times share{wall / std::ssize(ends), times.cpu / std::ssize(ends)};
  for (CallTree::Node* end : ends) {
    if (end->depth <= builtin.depth) continue;
    charge_own(builtin, builtin.function, {-share.wall, -share.cpu});
    charge_own(*end, end->function, share);
    stack_.add_to_totals(*end, builtin.depth, share);
  }
}

void Sampler::take_sample(const JitSample* jit) noexcept {
  if (store_.traces()) tracer_.charge(store_.clock.now(), 0);
  const Nanoseconds earlier_rest = rest_until_;
  stack_.find();
  CallTree::Node& node = store_.traces() ? tracer_.cursor() : stack_.node();
  const FunctionId leaf = stack_.leaf();
  const SourceLine where = stack_.where();
  const bool has_line = where.function != FunctionId::None && leaf != FunctionId::Compiler;
  LineTimes* line = has_line ? &lines_[{where.function, where.line}] : nullptr;

  const FunctionKind kind = store_.functions[leaf].definition.kind;
  const std::span<CallTree::Node*> chain_ends = find_chain_ends(node, kind);

  Lock lock(store_.mutex);
  const bool has_ticks = pending_ticks_ != 0 || jit != nullptr;
  pending_ = false;
  const Times raw = jit != nullptr ? claim(*jit)
                    : has_ticks    ? claim(kind != FunctionKind::Script)
                                   : Times{};
  const Times times = store_.traces() ? without_probes(raw) : less_half_of_rest(less_discount(raw));
  if (jit == nullptr && rest_until_ != earlier_rest)
    last_rest_ = {rest_until_ - steady_now(), &node, leaf, line};
  charge(node, leaf, times);
  move_to_chains(node, chain_ends, times);
  if (jit != nullptr && jit->was_compiled) store_.functions[leaf].compiled_ns += times.wall;
  if (line != nullptr) line->add(times);
  // Where a JIT compiler's code was only put aside says nothing about the time that is owed.
  if (jit == nullptr || times.wall > 0) {
    has_sample_ = true;
    last_node_ = &node;
    last_line_ = has_line ? where : SourceLine{};
  }
  if (leaf != FunctionId::Root && has_ticks) {
    // It has the ticks that came while the stack was read, so it ends after those.
    const Event event{.timestamp_ns = store_.clock.now(),
                      .value = raw.wall,
                      .function = leaf,
                      .stack = node.id,
                      .kind = EventKind::Sample};
    store_.ring.push(event);
    if (store_.keeps_outline()) store_.outline.add(event);
  }
  lock.unlock();
  discard_chains();
  if (has_ticks) zones_.note_sample(node, raw);
  if (!store_.traces()) return;
  store_.ring.prepare();
  tracer_.skip_to(store_.clock.now());
}

void Sampler::charge_to_probes() noexcept {
  const std::lock_guard lock(store_.mutex);
  probe_ns_ += claim(false).wall;
}

void Sampler::charge_pause(CallTree::Node& node, Nanoseconds duration) noexcept {
  Times times{.wall = duration};
  discard_chains();
  zones_.note_sample(node, {duration, duration});
  const std::lock_guard lock(store_.mutex);
  charged_.wall += duration;
  catch_up();
  if (pending_ticks_ != 0) {
    // Ticks that fell in the pause say where CPU time went, but nothing about the other wall time.
    times.cpu = std::max<Nanoseconds>(last_tick_.cpu - charged_.cpu, 0);
    charged_.cpu += times.cpu;
    samples_ += std::exchange(pending_ticks_, 0);
    pending_ = false;
    if (store_.traces()) times = without_probes(times);
  }
  charge(node, FunctionId::GarbageCollector, times);
  FunctionEntry& collector = store_.functions[FunctionId::GarbageCollector];
  if (!store_.traces()) collector.total_ns += times.wall;
  collector.cpu_total_ns += times.cpu;
}

Sampler::Remainder Sampler::remainder() const {
  const Times now = store_.clock.running();
  return {{std::max<Nanoseconds>(now.wall - charged_.wall, 0),
           std::max<Nanoseconds>(now.cpu - charged_.cpu, 0)},
          last_node_,
          last_line_,
          has_sample_};
}

void Sampler::copy_lines_to(Profile& profile) const {
  for (const LineTimes& line : lines_.rows()) {
    if (line.self_ns == 0 && line.cpu_self_ns == 0) continue;
    profile.lines.push_back({{line.key.first, line.key.second}, line.self_ns, line.cpu_self_ns});
  }
}

}  // namespace perilune::profiler
