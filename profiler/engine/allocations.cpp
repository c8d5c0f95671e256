#include "profiler/engine/allocations.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace perilune::profiler {
namespace {

// The mean gap between picked bytes grows with what has been allocated, so that a short run gets
// hundreds of picks and a long one pays under 1% for them.
constexpr double kLeastMeanGap = 1024;
constexpr double kMostMeanGap = 256 * 1024;
constexpr double kPicksWanted = 256;

}  // namespace

Allocations::Allocations(Store& store, Tracer& tracer, CurrentStack& stack)
    : store_(store),
      tracer_(tracer),
      stack_(stack),
      sites_(store.mutex, store.losses),
      host_(store.functions.define({.name = "(host)"})) {}

void Allocations::clear() {
  for (SiteCounter& site : sites_.rows()) {
    site.count = site.bytes = 0;
    site.live_count = site.live_bytes = site.peak_bytes = 0;
  }
  live_bytes_ = peak_bytes_ = 0;
  forget_blocks();
  events_.reset(store_.config);
  // The same program makes the same picks, so estimates can be compared between runs.
  random_ = Random(0);
  estimated_bytes_ = 0;
  mean_gap_ = kLeastMeanGap;
}

void Allocations::forget_blocks() {
  counted_blocks_ = {};
  picked_blocks_ = {};
  is_out_of_room_ = false;
}

SiteCounter& Allocations::site(FunctionId function, SourceLine where, TypeId type) noexcept {
  return sites_[{function == FunctionId::Root ? host_ : function, where.function, where.line,
                 type}];
}

// A random point falls in a long gap more often than in a short one, and anywhere in it.
void Allocations::restart_gap() {
  const double length = std::sqrt(0.25 + (2 * random_.fraction()));
  gap_ = static_cast<std::size_t>(length * random_.fraction() * mean_gap_);
  next_pick_bytes_ = mean_gap_;
}

// Moves the next pick past a block that has one. Returns the bytes that the block stands for.
double Allocations::pick_bytes(std::size_t bytes) {
  // No gap can hold such a block, so it is always seen, and stands for itself.
  if (static_cast<double>(bytes) >= 2 * mean_gap_) return static_cast<double>(bytes);
  double picked = 0;
  while (gap_ < bytes) {
    picked += next_pick_bytes_;
    estimated_bytes_ += next_pick_bytes_;
    mean_gap_ = std::clamp(estimated_bytes_ / kPicksWanted, kLeastMeanGap, kMostMeanGap);
    next_pick_bytes_ = std::floor((0.5 + random_.fraction()) * mean_gap_);
    gap_ += static_cast<std::size_t>(next_pick_bytes_);
  }
  gap_ -= bytes;
  return picked;
}

std::size_t Allocations::gap() const {
  const Config& config = store_.config;
  if (!config.track_allocations || config.mode == Mode::Metrics) return kNever;
  return store_.traces() || (counts_sites() && config.live_heap) ? 0 : gap_;
}

std::size_t Allocations::allocated(SiteCounter* site, TypeId type, const void* block,
                                   std::size_t bytes, std::size_t gap_left) noexcept {
  if (store_.traces()) {
    trace(*site, type, block, bytes);
    return 0;
  }
  if (counts_sites() && store_.config.live_heap) {
    remember(counted_blocks_, block, {.site = site, .count = 1, .bytes = bytes});
    if (bytes <= gap_) {
      gap_ -= bytes;
      return 0;
    }
    gap_left = gap_;
  }
  charge(pick(bytes, gap_left), type, block);
  return gap();
}

// Folded stacks have no line for the root, so what a host allocates needs a frame.
CallTree::Node& Allocations::with_frame(CallTree::Node& node) {
  return node.parent != nullptr ? node : store_.tree.descend(node, host_);
}

void Allocations::trace(SiteCounter& site, TypeId type, const void* block, std::size_t bytes) {
  CallTree::Node& node = with_frame(tracer_.cursor());
  store_.tree.add(node, Weight::AllocCount, 1);
  store_.tree.add(node, Weight::AllocBytes, static_cast<std::int64_t>(bytes));
  tracer_.deduct(tracer_.cost().allocation);
  if (store_.config.live_heap) remember(counted_blocks_, block, {&site, &node, 1, bytes});
  if (!events_.keeps()) return;
  store_.ring.push({.timestamp_ns = store_.clock.now(),
                    .value = static_cast<std::int64_t>(bytes),
                    .function = std::get<0>(site.key),
                    .stack = node.id,
                    .kind = EventKind::Allocation,
                    .detail = static_cast<std::uint8_t>(type)});
}

Allocations::Pick Allocations::pick(std::size_t bytes, std::size_t gap_left) noexcept {
  gap_ = gap_left;
  const double copies = pick_bytes(bytes) / std::max(1.0, static_cast<double>(bytes));
  // Rounding at random keeps the count unbiased.
  const auto count = static_cast<std::uint64_t>(copies + random_.fraction());
  return {count, count * bytes};
}

void Allocations::charge(Pick pick, TypeId type, const void* block) noexcept {
  stack_.find();
  Share share{.node = &with_frame(stack_.node()), .count = pick.count, .bytes = pick.bytes};
  store_.tree.add(*share.node, Weight::AllocCount, static_cast<std::int64_t>(share.count));
  store_.tree.add(*share.node, Weight::AllocBytes, static_cast<std::int64_t>(share.bytes));
  if (!counts_sites()) {
    share.site = &site(stack_.innermost_call(), stack_.where(), type);
    add_relaxed(share.site->count, share.count);
    add_relaxed(share.site->bytes, share.bytes);
  }
  if (store_.config.live_heap && block != nullptr) remember(picked_blocks_, block, share);
}

void Allocations::add_live(const Share& share, std::int64_t sign) {
  const std::int64_t count = sign * static_cast<std::int64_t>(share.count);
  const std::int64_t bytes = sign * static_cast<std::int64_t>(share.bytes);
  const std::uint32_t peaks = store_.tree.peaks;
  if (CallTree::Node* node = share.node) {
    if (node->peak != peaks) {
      node->self[index_of(Weight::PeakBytes)] = node->self[index_of(Weight::LiveBytes)].get();
      node->peak = peaks;
    }
    node->self[index_of(Weight::LiveCount)] += count;
    node->self[index_of(Weight::LiveBytes)] += bytes;
  }
  if (SiteCounter* site = share.site) {
    if (site->peak != peaks) {
      site->peak_bytes = site->live_bytes.get();
      site->peak = peaks;
    }
    site->live_count += static_cast<std::uint64_t>(count);
    site->live_bytes += static_cast<std::uint64_t>(bytes);
    live_bytes_ += bytes;
  }
  if (sign < 0 || live_bytes_ < peak_bytes_) return;
  peak_bytes_ = live_bytes_;
  store_.tree.peaks = peaks + 1;
}

void Allocations::remember(LiveBlocks& blocks, const void* block, const Share& share) {
  // Asking the system again for each block would slow the program to a crawl.
  if (is_out_of_room_ && !blocks.has_room()) return;
  try {
    blocks.make_room();
  } catch (const std::bad_alloc&) {
    is_out_of_room_ = true;
    store_.losses.note(Loss::Memory);
    return;
  }
  const auto [entry, is_new] = blocks.try_emplace(block, share);
  if (!is_new) add_live(std::exchange(entry->second, share), -1);
  add_live(share, 1);
}

void Allocations::freed(const void* block) noexcept {
  for (LiveBlocks* blocks : {&counted_blocks_, &picked_blocks_}) {
    const auto found = blocks->find(block);
    if (found == blocks->end()) continue;
    add_live(found->second, -1);
    blocks->erase(found);
  }
}

void Allocations::hand_over(const void* block, const void* heir) noexcept {
  const auto found = picked_blocks_.find(block);
  if (found == picked_blocks_.end()) return;
  const Share share = found->second;
  freed(block);
  remember(picked_blocks_, heir, share);
}

Allocations::Origin Allocations::origin_of(const void* block) const {
  const LiveBlocks& blocks = counts_sites() ? counted_blocks_ : picked_blocks_;
  const auto found = blocks.find(block);
  if (found == blocks.end()) return {};
  const auto& [function, line_function, line, type] = found->second.site->key;
  return {{line_function, line}, counts_sites() ? 0 : found->second.bytes};
}

void Allocations::copy_to(Profile& profile) const {
  for (const SiteCounter& site : sites_.rows()) {
    const auto& [function, line_function, line, type] = site.key;
    const std::uint64_t count = site.count;
    if (count == 0) continue;
    profile.sites.push_back({function,
                             {line_function, line},
                             type,
                             count,
                             site.bytes,
                             site.live_count,
                             site.live_bytes,
                             site.peak == store_.tree.peaks ? site.peak_bytes : site.live_bytes});
    profile.event_counts[index_of(EventKind::Allocation)] += count;
  }
}

}  // namespace perilune::profiler
