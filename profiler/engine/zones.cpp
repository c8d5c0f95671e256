#include "profiler/engine/zones.h"

#include <algorithm>

#include "profiler/engine/store/make_room.h"

namespace perilune::profiler {

ZoneToken Zones::open(FunctionId function) noexcept {
  const bool collecting = !store_.clock.halted();
  const bool traces = collecting && store_.traces();
  // The runtime's own activities are frames too, but neither calls nor events.
  const bool is_recorded = collecting && function != FunctionId::Compiler;
  if (traces) tracer_.charge(store_.clock.now(), tracer_.cost().enter);
  if (is_recorded) store_.functions[function].zone_entries += 1;

  OpenZone zone{.function = function, .token = static_cast<ZoneToken>(++last_token_)};
  walk_.run({.entries = zone.anchors.size(), .coroutines = 1, .with_zones = false});
  for (const StackWalk::Entry& entry : walk_.entries()) {
    zone.anchors[zone.anchor_count++] = {entry.function, entry.position};
  }
  Coroutine& owner = *walk_.sections().front().coroutine;
  if (owner.zones.size() >= kMaxOpen) {
    store_.losses.note(Loss::OpenZones);
    return ZoneToken::None;
  }
  try {
    make_room(owners_);
    owner.zones.push_back(zone);
  } catch (const std::bad_alloc&) {
    store_.losses.note(Loss::Memory);
    return ZoneToken::None;
  }
  owners_.emplace(zone.token, &owner);

  if (traces) {
    tracer_.skip_to(store_.clock.now());
    tracer_.enter_zone(function, zone.token, is_recorded);
  } else if (is_recorded && store_.config.mode >= Mode::Sample) {
    const Nanoseconds now = owner.zones.back().start_ns = store_.clock.now();
    store_.ring.push({.timestamp_ns = now, .function = function, .kind = EventKind::ZoneEnter});
  }
  return zone.token;
}

void Zones::close(ZoneToken token) noexcept {
  const auto found = owners_.find(token);
  if (found == owners_.end()) return;
  Coroutine& owner = *found->second;
  const bool traces = !store_.clock.halted() && store_.traces();
  const Nanoseconds now = store_.clock.now();
  if (traces) tracer_.charge(now, tracer_.cost().exit);
  while (!owner.zones.empty() && owner.zones.back().token >= token) {
    const OpenZone& zone = owner.zones.back();
    if (traces) tracer_.exit_zone(owner, zone.token);
    if (zone.start_ns >= 0) {
      if (owner.number == 0) add_time(owner, now);
      store_.ring.push({.timestamp_ns = now,
                        .value = now - zone.start_ns,
                        .function = zone.function,
                        .kind = EventKind::ZoneExit});
    }
    owners_.erase(zone.token);
    owner.zones.pop_back();
  }
}

// For the innermost zone of `owner`. One inside another of its name is counted with that.
void Zones::add_time(const Coroutine& owner, Nanoseconds now) noexcept {
  const OpenZone& zone = owner.zones.back();
  if (&*std::ranges::find(owner.zones, zone.function, &OpenZone::function) != &zone) return;
  try {
    make_room(times_);
    times_[zone.function] += now - std::max(zone.start_ns, times_since_);
  } catch (const std::bad_alloc&) {
    store_.losses.note(Loss::Memory);
  }
}

std::vector<ZoneTime> Zones::take_times(Nanoseconds now) {
  std::vector<ZoneTime> taken;
  taken.reserve(times_.size());
  for (const auto& [zone, time] : times_) taken.push_back({zone, time});
  times_.clear();
  times_since_ = now;
  return taken;
}

void Zones::drop(Coroutine& coroutine) {
  for (const OpenZone& zone : coroutine.zones) owners_.erase(zone.token);
  coroutine.zones.clear();
}

void Zones::drop_all() {
  for (const auto& [token, owner] : owners_) owner->zones.clear();
  owners_.clear();
}

void Zones::forget_events() {
  times_.clear();
  times_since_ = 0;
  for (const auto& [token, owner] : owners_) {
    for (OpenZone& zone : owner->zones) zone.start_ns = -1;
  }
}

}  // namespace perilune::profiler
