#include "profiler/core/sampler.h"

#include <algorithm>

namespace perilune::profiler {
namespace {

// Waking the ticker can take the processor from the program for a shorter time than this.
constexpr Nanoseconds kShortestBlock = 30'000;

}  // namespace

Sampler::Sampler(Ledger& ledger, Tracer& tracer, CurrentStack& stack)
    : ledger_(ledger), tracer_(tracer), stack_(stack), lines_(ledger.mutex, ledger.losses) {}

void Sampler::clear() {
  for (LineRow& line : lines_.rows()) line.self_ns = line.cpu_self_ns = 0;
  drop_ticks();
  samples_ = 0;
  probe_ns_ = 0;
  has_sample_ = false;
  charged_ = {};
  cpu_guess_ = {};
  last_node_ = &ledger_.tree.root();
  last_line_ = {};
  raw_at_sample_ = traced_at_sample_ = probe_cpu_ = 0;
}

void Sampler::note_start() {
  if (has_sample_) return;
  stack_.find();
  const CallTree::Node& node = stack_.node();
  const std::lock_guard lock(ledger_.mutex);
  last_node_ = &node;
}

[[gnu::hot]] bool Sampler::tick() {
  const std::lock_guard lock(ledger_.mutex);
  const Timeline& timeline = ledger_.timeline;
  if (timeline.halted() || ledger_.config.mode == Mode::Metrics) return false;
  const Nanoseconds wall = timeline.running_at(timeline.now());
  // A program that has not answered the last tick may well be waiting.
  const bool may_guess = pending_ticks_ == 0 && !timeline.injected();
  if (const std::optional<Nanoseconds> cpu = may_guess ? cpu_guess_.at(wall) : std::nullopt) {
    last_tick_ = {wall, *cpu};
  } else {
    last_tick_ = timeline.running();
    cpu_guess_.note_reading(last_tick_);
  }
  if (pending_ticks_++ == 0) first_tick_ = last_tick_;
  pending_ = true;
  return true;
}

// The CPU clock is a system call, so it is read only if enough wall time has passed.
bool Sampler::was_blocked_at_first_tick() {
  Timeline& timeline = ledger_.timeline;
  const Nanoseconds wall = timeline.running_at(timeline.now()) - first_tick_.wall;
  if (wall <= kShortestBlock) return false;
  const Nanoseconds cpu = timeline.running().cpu - first_tick_.cpu;
  return wall - cpu > std::max(kShortestBlock, cpu) && timeline.thread_has_blocked();
}

// Takes the time of the pending ticks. What is not taken goes to a later sample.
Times Sampler::claim(bool may_block) {
  Times times{last_tick_.wall - charged_.wall, last_tick_.cpu - charged_.cpu};
  if (may_block && was_blocked_at_first_tick()) {
    // The CPU time before that was some other code's.
    times.cpu = std::min(times.cpu, last_tick_.cpu - first_tick_.cpu);
  }
  times = {std::max<Nanoseconds>(times.wall, 0), std::max<Nanoseconds>(times.cpu, 0)};
  charged_.wall += times.wall;
  charged_.cpu += times.cpu;
  samples_ += std::exchange(pending_ticks_, 0);
  pending_ = false;

  // The ticks read the clock of a thread that the program has left.
  if (ledger_.timeline.follow_this_thread()) charged_.cpu = ledger_.timeline.running().cpu;
  ledger_.timeline.refine_rate();
  return times;
}

// Takes out of sampled time what `trace`'s probes took of it.
Times Sampler::without_probes(Times times) {
  const Nanoseconds raw = ledger_.timeline.running_at(tracer_.last_charge());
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

void Sampler::charge(CallTree::Node& node, FunctionId leaf, Times times) {
  if (ledger_.traces()) times.wall = 0;
  ledger_.tree.add(node, Weight::Time, times.wall);
  ledger_.tree.add(node, Weight::Cpu, times.cpu);
  ledger_.functions[leaf].self_ns += times.wall;
  ledger_.functions[leaf].cpu_self_ns += times.cpu;
  stack_.add_to_totals(times);
}

std::span<CallTree::Node*> Sampler::find_chain_ends(CallTree::Node& node,
                                                    FunctionKind leaf) noexcept {
  if (native_ == nullptr || leaf != FunctionKind::Builtin) return {};
  std::size_t count = 0;
  for (const NativeChains::Chain& chain : native_->take(node.id)) {
    CallTree::Node* end = &node;
    for (const FunctionId function : chain) end = &ledger_.tree.descend(*end, function);
    chain_ends_[count++] = end;
  }
  return std::span(chain_ends_).first(count);
}

// Time off the processor stays with the builtin, since no chain is caught then.
void Sampler::move_to_chains(CallTree::Node& builtin, std::span<CallTree::Node*> ends,
                             Times times) {
  if (ends.empty()) return;
  const Nanoseconds wall = ledger_.traces() ? 0 : std::min(times.wall, times.cpu);
  const auto add = [this](CallTree::Node& node, Times share) {
    ledger_.tree.add(node, Weight::Time, share.wall);
    ledger_.tree.add(node, Weight::Cpu, share.cpu);
    ledger_.functions[node.function].self_ns += share.wall;
    ledger_.functions[node.function].cpu_self_ns += share.cpu;
  };
  const Times share{wall / std::ssize(ends), times.cpu / std::ssize(ends)};
  for (CallTree::Node* end : ends) {
    if (end->depth <= builtin.depth) continue;
    add(builtin, {-share.wall, -share.cpu});
    add(*end, share);
    stack_.add_to_totals(*end, builtin.depth, share);
  }
}

void Sampler::take_sample() noexcept {
  const Nanoseconds now = ledger_.timeline.now();
  if (ledger_.traces()) tracer_.charge(now, 0);
  stack_.find();
  CallTree::Node& node = ledger_.traces() ? tracer_.cursor() : stack_.node();
  const FunctionId leaf = stack_.leaf();
  const SourceLine where = stack_.where();
  const bool has_line = where.function != FunctionId::None && leaf != FunctionId::Compiler;
  LineRow* line = has_line ? &lines_[{where.function, where.line}] : nullptr;

  const FunctionKind kind = ledger_.functions[leaf].definition.kind;
  const std::span<CallTree::Node*> chain_ends = find_chain_ends(node, kind);

  std::unique_lock lock(ledger_.mutex);
  const bool has_ticks = pending_ticks_ != 0;
  pending_ = false;
  const Times raw = has_ticks ? claim(kind != FunctionKind::Script) : Times{};
  const Times times = ledger_.traces() ? without_probes(raw) : raw;
  charge(node, leaf, times);
  move_to_chains(node, chain_ends, times);
  if (line != nullptr) {
    line->self_ns += times.wall;
    line->cpu_self_ns += times.cpu;
  }
  has_sample_ = true;
  last_node_ = &node;
  last_line_ = has_line ? where : SourceLine{};
  if (leaf != FunctionId::Root && has_ticks) {
    ledger_.ring.push({.timestamp_ns = now,
                       .value = raw.wall,
                       .function = leaf,
                       .stack = node.id,
                       .kind = EventKind::Sample});
  }
  lock.unlock();
  discard_chains();
  if (!ledger_.traces()) return;
  ledger_.ring.prepare();
  tracer_.skip_to(ledger_.timeline.now());
}

void Sampler::charge_to_probes() noexcept {
  const std::lock_guard lock(ledger_.mutex);
  probe_ns_ += claim(false).wall;
}

void Sampler::charge_pause(CallTree::Node& node, Nanoseconds duration) noexcept {
  Times times{.wall = duration};
  discard_chains();
  const std::lock_guard lock(ledger_.mutex);
  charged_.wall += duration;
  if (pending_ticks_ != 0) {
    // Ticks that fell in the pause say where CPU time went, but nothing about the other wall time.
    times.cpu = std::max<Nanoseconds>(last_tick_.cpu - charged_.cpu, 0);
    charged_.cpu += times.cpu;
    samples_ += std::exchange(pending_ticks_, 0);
    pending_ = false;
    if (ledger_.traces()) times = without_probes(times);
  }
  charge(node, FunctionId::GarbageCollector, times);
  FunctionEntry& collector = ledger_.functions[FunctionId::GarbageCollector];
  if (!ledger_.traces()) collector.total_ns += times.wall;
  collector.cpu_total_ns += times.cpu;
}

Sampler::Remainder Sampler::remainder() const {
  const Times now = ledger_.timeline.running();
  return {{std::max<Nanoseconds>(now.wall - charged_.wall, 0),
           std::max<Nanoseconds>(now.cpu - charged_.cpu, 0)},
          last_node_,
          last_line_,
          has_sample_};
}

void Sampler::copy_lines_to(Profile& profile) const {
  for (const LineRow& line : lines_.rows()) {
    if (line.self_ns == 0 && line.cpu_self_ns == 0) continue;
    profile.lines.push_back({{line.key.first, line.key.second}, line.self_ns, line.cpu_self_ns});
  }
}

}  // namespace perilune::profiler
