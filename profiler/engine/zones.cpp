#include "profiler/engine/zones.h"

#include <algorithm>

namespace perilune::profiler {

ZoneToken Zones::open(FunctionId function) noexcept {
  const bool collecting = !store_.clock.halted();
  const bool traces = collecting && store_.traces();
  // The runtime's own activities are frames too, but neither calls nor events.
  const bool is_recorded = collecting && function != FunctionId::Compiler;
  if (traces) tracer_.charge(store_.clock.now(), tracer_.cost().enter);
  if (is_recorded) store_.functions[function].zone_entries += 1;

  walk_.run({.entries = OpenZone::kAnchors, .coroutines = 1, .with_zones = false});
  Coroutine& owner = *walk_.sections().front().coroutine;
  if (owner.zones.size() >= kMaxOpen) {
    store_.losses.note(Loss::OpenZones);
    return ZoneToken::None;
  }
  try {
    if (last_owner_ != nullptr) {
      owners_.make_room();
      owners_.try_emplace(last_token_, std::exchange(last_owner_, nullptr));
    }
    owner.zones.emplace_back(function, static_cast<ZoneToken>(index_of(last_token_) + 1));
  } catch (const std::bad_alloc&) {
    store_.losses.note(Loss::Memory);
    return ZoneToken::None;
  }
  OpenZone& opened = owner.zones.back();
  last_token_ = opened.token;
  for (const StackWalk::Entry& entry : walk_.entries()) {
    opened.anchors[opened.anchor_count++] = {entry.function, entry.position};
  }
  last_owner_ = &owner;
  store_.has_open_zones = true;
  if (!traces && (!is_recorded || store_.config.mode < Mode::Sample)) return opened.token;

  const Nanoseconds now = store_.clock.now();
  opened.opened_at = walk_.where();
  opened.suspended_before = owner.suspended_ns;
  opened.others_hogging_before = store_.hogging_ns - owner.hogging_ns;
  if (is_recorded) opened.began = store_.clock.running_at(now);
  if (traces) {
    tracer_.skip_to(now);
    tracer_.enter_zone(function, opened.token, is_recorded);
  } else {
    opened.start_ns = now;
    store_.ring.push({.timestamp_ns = now, .function = function, .kind = EventKind::ZoneEnter});
  }
  return opened.token;
}

Coroutine* Zones::owner_of(ZoneToken token) const {
  if (token == last_token_ && last_owner_ != nullptr) return last_owner_;
  const auto found = owners_.find(token);
  return found != owners_.end() ? found->second : nullptr;
}

void Zones::forget_owner(ZoneToken token) {
  log_.forget(token);
  if (token != last_token_ || std::exchange(last_owner_, nullptr) == nullptr) owners_.erase(token);
}

void Zones::for_each_owner(auto visit) {
  for (const auto& [token, owner] : owners_) visit(*owner);
  if (last_owner_ != nullptr) visit(*last_owner_);
}

void Zones::close(ZoneToken token) noexcept {
  Coroutine* const found = owner_of(token);
  if (found == nullptr) return;
  Coroutine& owner = *found;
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
    if (zone.began >= 0) log_.add(zone, owner, now);
    forget_owner(zone.token);
    owner.zones.pop_back();
  }
  store_.has_open_zones = last_owner_ != nullptr || !owners_.empty();
}

void Zones::set_text(std::string_view text) noexcept try {
  if (!store_.has_open_zones) return;
  // Nearly always it is the running coroutine's, which is found at once.
  for (const std::size_t entries : {std::size_t{1}, SIZE_MAX}) {
    walk_.run({.entries = entries, .with_zones = false});
    for (const StackWalk::Section& section : walk_.sections()) {
      if (section.coroutine->zones.empty()) continue;
      details_of(section.coroutine->zones.back()).text = text.substr(0, kMaxTextBytes);
      return;
    }
  }
} catch (const std::bad_alloc&) {
  store_.losses.note(Loss::Memory);
}

void Zones::look_for_overdue_run() noexcept {
  // The second keeps the cost under a thousandth of the time.
  constexpr Nanoseconds kBetweenLooks = 100'000'000, kMoreForEachZone = 100'000;
  const Nanoseconds running = store_.clock.running_at(store_.clock.now());
  const OpenZone* worst = nullptr;
  Nanoseconds most = 0;
  until_next_look_ = kBetweenLooks;
  for_each_owner([&](const Coroutine& owner) {
    for (const OpenZone& zone : owner.zones) {
      until_next_look_ += kMoreForEachZone;
      const Nanoseconds overdue = log_.time_overdue(zone, running);
      if (overdue > most) most = overdue, worst = &zone;
    }
  });
  log_.set_overdue(worst);
}

void Zones::add_to_open_zones(const CallTree::Node& node, Times times) noexcept {
  until_next_look_ -= times.wall;
  if (until_next_look_ <= 0) look_for_overdue_run();
  for (const StackWalk::Section& section : walk_.sections()) {
    for (OpenZone& zone : section.coroutine->zones) {
      add_spending(zone, {&node, walk_.own_line(), times.wall, times.cpu});
    }
  }
  constexpr Nanoseconds kLongRun = 10'000'000;
  Coroutine& running = *walk_.sections().front().coroutine;
  if (running.number == 0 || running.zones.empty()) return;
  const ZoneDetails* details = running.zones.back().details.get();
  if (details == nullptr || details->sampled_ns + details->gc_ns < kLongRun) return;
  running.hogging_ns += times.wall;
  store_.hogging_ns += times.wall;
}

// All the time since its zones began that nothing else explains was spent where it is now.
void Zones::note_resume() noexcept {
  if (!store_.has_open_zones) return;
  walk_.run({.entries = CallTree::kInnerFrames,
             .coroutines = 1,
             .with_zones = false,
             .seeks_own_line = &store_.functions});
  const Nanoseconds now = store_.clock.running_at(store_.clock.now());
  for (OpenZone& zone : walk_.sections().front().coroutine->zones) {
    Nanoseconds unexplained = now - zone.began;
    if (zone.details) {
      for (const ZoneSpending& spending : zone.details->spent) unexplained -= spending.wall_ns;
    }
    if (unexplained > 0) add_spending(zone, {.where = walk_.own_line(), .wall_ns = unexplained});
  }
}

// For the innermost zone of `owner`. One inside another of its name is counted with that.
void Zones::add_time(const Coroutine& owner, Nanoseconds now) noexcept {
  const OpenZone& zone = owner.zones.back();
  if (&*std::ranges::find(owner.zones, zone.function, &OpenZone::function) != &zone) return;
  try {
    if (last_time_ == nullptr || last_time_->first != zone.function) {
      last_time_ = &*times_.try_emplace(zone.function).first;
    }
    last_time_->second += now - std::max(zone.start_ns, times_since_);
  } catch (const std::bad_alloc&) {
    store_.losses.note(Loss::Memory);
  }
}

std::vector<ZoneTime> Zones::take_times(Nanoseconds now) {
  std::vector<ZoneTime> taken;
  taken.reserve(times_.size());
  for (const auto& [zone, time] : times_) taken.push_back({zone, time});
  clear_times(now);
  return taken;
}

void Zones::clear_times(Nanoseconds now) {
  times_.clear();
  last_time_ = nullptr;
  times_since_ = now;
}

void Zones::drop(Coroutine& coroutine) {
  for (const OpenZone& zone : coroutine.zones) forget_owner(zone.token);
  coroutine.zones.clear();
}

void Zones::drop_all() {
  for_each_owner([](Coroutine& owner) { owner.zones.clear(); });
  last_owner_ = nullptr;
  owners_.clear();
}

void Zones::forget_events() {
  clear_times(0);
  for_each_owner([](Coroutine& owner) {
    for (OpenZone& zone : owner.zones) {
      zone.start_ns = zone.began = -1;
      zone.details.reset();
    }
  });
  log_.clear();
}

}  // namespace perilune::profiler
