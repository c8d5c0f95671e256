// When the collector runs, and how much it does each time.

#include <algorithm>

#include "runtime/memory/collector.h"
#include "runtime/vm.h"

namespace perilune {
namespace {

// A small heap is left to grow by twice what it has beyond the libraries, within these bounds. The
// first makes up for the fixed cost of a cycle, and the second still fits a core's own cache.
constexpr std::uint64_t kLeastGrowthFrom = std::uint64_t{24} << 10;
constexpr std::uint64_t kLeastGrowthUpTo = std::uint64_t{512} << 10;
constexpr std::uint64_t kBytesOfLibraries = std::uint64_t{24} << 10;
constexpr std::uint64_t kMaxEmptyPageBytes = std::uint64_t{2} << 20;
// A finalizer often stands for something scarce, such as a file, so each brings that forward.
constexpr std::uint64_t kBytesPerFinalizer = 4096;
// Steps are this many times as far apart as the setting says, as they do their work faster.
constexpr int kStepScaleLog2 = 2;
// Bytes marked or swept for each byte allocated, at the default step multiplier.
constexpr std::size_t kWorkPerByte = 8;
// Old garbage is collected after this many times the heap's size has been allocated, even if the
// heap doesn't grow, so that every finalizer runs in the end.
constexpr std::uint64_t kHeapsBetweenMajors = 32;

std::uint64_t percent_of(std::uint64_t bytes, int percent) {
  return bytes / 100 * static_cast<std::uint64_t>(std::max(percent, 0));
}

}  // namespace

std::size_t Collector::step_bytes() const {
  return std::size_t{1} << std::clamp(settings.step_size_log2 + kStepScaleLog2, 10, 40);
}

std::size_t Collector::work_for(std::size_t allocated) const {
  // Any slower, and a cycle might never catch up with the program.
  return std::max(percent_of(allocated * kWorkPerByte, settings.step_multiplier), allocated * 2);
}

bool Collector::major_due() const {
  const std::uint64_t base = std::max(live_after_major_, least_growth_);
  return live_after_cycle_ > base + percent_of(base, settings.major_multiplier) ||
         heap_.allocated_bytes() - major_at_ > base * kHeapsBetweenMajors ||
         (stressed_ && marks_finished_ % 16 == 0);
}

void Collector::plan_next_cycle(bool whole_heap) {
  // The next cycle frees what was resurrected, and may free what was allocated during the sweep.
  const std::uint64_t in_use = heap_.program_bytes();
  const std::uint64_t since_marked = heap_.allocated_bytes() - marked_at_;
  live_after_cycle_ = in_use - std::min(in_use, since_marked);
  const std::uint64_t live = live_after_cycle_ - std::min(live_after_cycle_, resurrected_bytes_);
  if (whole_heap) {
    live_after_major_ = live;
    major_at_ = marked_at_;
    const std::uint64_t own = live - std::min(live, kBytesOfLibraries);
    least_growth_ =
        favours_speed_ ? kLeastGrowthUpTo : std::min(kLeastGrowthFrom + own * 2, kLeastGrowthUpTo);
  }
  const std::uint64_t growth =
      percent_of(live, generational_ ? settings.minor_multiplier : settings.pause - 100);
  earliest_cycle_at_ = marked_at_ + growth;
  // A program that shortens the pause wants a tight heap.
  const bool tight = !generational_ && settings.pause < CollectorSettings{}.pause;
  cycle_at_ = marked_at_ + (tight ? growth : std::max(growth, least_growth_));
  heap_.max_empty_page_bytes = std::min(std::max(growth, least_growth_) * 2, kMaxEmptyPageBytes);
}

void Collector::favour_speed() {
  favours_speed_ = true;
  plan_next_cycle(true);
  schedule();
}

void Collector::schedule() {
  const std::uint64_t allocated = heap_.allocated_bytes();
  std::uint64_t wait = step_bytes();
  if (!running_) {
    wait = Heap::kNever;
  } else if (stressed_) {
    wait = 0;
  } else if (phase_ != Phase::Idle) {
    // Work that is owed is made up in more frequent steps rather than longer ones.
    if (allocated - paid_until_ > wait) wait /= 8;
  } else if (const std::uint64_t until_cycle = cycle_at_ - std::min(cycle_at_, allocated);
             !finalizers_.any_due() || until_cycle < wait) {
    wait = until_cycle;
  }
  heap_.collect_after(wait);
}

void Collector::set_running(bool running) {
  running_ = running;
  paid_until_ = heap_.allocated_bytes();
  schedule();
}

void Collector::watch(Object* object) {
  if (FinalizerQueue::has(object)) return;
  // The queue has two blocks, and each gets a second chance.
  for (int refusals = 0; !finalizers_.watch(object);) {
    if (++refusals > 2 || !collect_in_emergency()) raise_out_of_memory(vm_);
  }
  if (phase_ != Phase::Idle || cycle_at_ <= earliest_cycle_at_) return;
  cycle_at_ -= std::min(kBytesPerFinalizer, cycle_at_ - earliest_cycle_at_);
  if (!heap_.collection_due()) schedule();
}

}  // namespace perilune
