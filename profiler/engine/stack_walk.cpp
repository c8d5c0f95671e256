#include "profiler/core/stack_walk.h"

#include <algorithm>
#include <span>
#include <utility>

#include "profiler/engine/store/coroutine.h"

namespace perilune::profiler {
namespace {

bool stands_on(const OpenZone& zone, FunctionId function, StackPosition position) {
  const std::span anchors(zone.anchors.data(), zone.anchor_count);
  if (anchors.empty()) return false;
  return position < anchors.back().position ||
         std::ranges::any_of(
             anchors,
             [&](const OpenZone::Anchor& anchor) {
               return anchor.position == position && anchor.function == function;
             });
}

}  // namespace

StackWalk::StackWalk(Runtime& runtime, Coroutine& main, Losses& losses)
    : runtime_(runtime), main_(main), losses_(losses), sections_(1, {&main, 0}) {}

void StackWalk::run_within_limits() noexcept {
  entries_.clear();
  room_ = std::min(limits_.entries, entries_.capacity());
  sections_.resize(1);
  sections_.front() = {&main_, 0};
  unplaced_zones_ = limits_.with_zones ? main_.zones.size() : 0;
  where_ = own_line_ = {};
  named_coroutine_ = false;
  is_complete_ = true;
  runtime_.walk_stack(*this);
  if (is_complete_) end_coroutine();
}

bool StackWalk::begin_coroutine(Coroutine* coroutine) noexcept {
  if (coroutine == nullptr) return true;
  if (std::exchange(named_coroutine_, true)) {
    if (!end_coroutine() || sections_.size() >= limits_.coroutines) return give_up();
    try {
      sections_.emplace_back();
    } catch (const std::bad_alloc&) {
      losses_.note(Loss::Memory);
      return give_up();
    }
  }
  sections_.back() = {coroutine, entries_.size()};
  unplaced_zones_ = limits_.with_zones ? coroutine->zones.size() : 0;
  return true;
}

void StackWalk::note_line(SourceLine line) noexcept {
  if (where_.function == FunctionId::None) where_ = own_line_ = line;
  if (limits_.seeks_own_line == nullptr || !(*limits_.seeks_own_line)[line.function].is_own) return;
  own_line_ = line;
  limits_.seeks_own_line = nullptr;
}

bool StackWalk::grow() noexcept {
  if (entries_.size() >= limits_.entries) return give_up();
  try {
    entries_.reserve((2 * entries_.size()) + 16);
  } catch (const std::bad_alloc&) {
    losses_.note(Loss::Memory);
    return give_up();
  }
  room_ = std::min(limits_.entries, entries_.capacity());
  return true;
}

bool StackWalk::place_zone() noexcept {
  const OpenZone& zone = sections_.back().coroutine->zones[--unplaced_zones_];
  return append({zone.function, 0, zone.token});
}

bool StackWalk::place_zones(FunctionId function, StackPosition position) noexcept {
  const std::vector<OpenZone>& zones = sections_.back().coroutine->zones;
  while (unplaced_zones_ != 0 && stands_on(zones[unplaced_zones_ - 1], function, position)) {
    if (!place_zone()) return false;
  }
  return true;
}

bool StackWalk::end_coroutine() noexcept {
  while (unplaced_zones_ != 0) {
    if (!place_zone()) return false;
  }
  return true;
}

}  // namespace perilune::profiler
