#include "profiler/core/histogram.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace perilune::profiler {
namespace {

constexpr unsigned kSubBucketBits = 5;
constexpr std::size_t kSubBuckets = std::size_t{1} << kSubBucketBits;

std::size_t bucket_of(std::uint64_t value) {
  if (value < kSubBuckets) return value;
  const auto shift = static_cast<std::size_t>(std::bit_width(value)) - 1 - kSubBucketBits;
  return (shift * kSubBuckets) + (value >> shift);
}

double middle_of_bucket(std::size_t bucket) {
  if (bucket < 2 * kSubBuckets) return static_cast<double>(bucket);
  const auto shift = static_cast<int>((bucket / kSubBuckets) - 1);
  return std::ldexp(static_cast<double>(kSubBuckets + (bucket % kSubBuckets)) + 0.5, shift);
}

}  // namespace

void Histogram::add(Nanoseconds duration) {
  duration = std::max<Nanoseconds>(duration, 0);
  const std::size_t bucket = bucket_of(static_cast<std::uint64_t>(duration));
  if (bucket >= buckets.size()) buckets.resize(bucket + 1);
  ++buckets[bucket];
  min_ns = count == 0 ? duration : std::min(min_ns, duration);
  max_ns = std::max(max_ns, duration);
  total_ns += duration;
  ++count;
}

void Histogram::merge(const Histogram& other) {
  if (other.count == 0) return;
  if (other.buckets.size() > buckets.size()) buckets.resize(other.buckets.size());
  for (std::size_t i = 0; i < other.buckets.size(); ++i) buckets[i] += other.buckets[i];
  min_ns = count == 0 ? other.min_ns : std::min(min_ns, other.min_ns);
  max_ns = std::max(max_ns, other.max_ns);
  total_ns += other.total_ns;
  count += other.count;
}

void Histogram::trim() {
  while (!buckets.empty() && buckets.back() == 0) buckets.pop_back();
  if (buckets.empty() || bucket_of(static_cast<std::uint64_t>(max_ns)) < buckets.size()) return;
  max_ns = std::max(min_ns, static_cast<Nanoseconds>(middle_of_bucket(buckets.size() - 1)));
}

Nanoseconds Histogram::mean_ns() const {
  return count == 0 ? 0 : static_cast<Nanoseconds>(static_cast<std::uint64_t>(total_ns) / count);
}

Nanoseconds Histogram::percentile_ns(double fraction) const {
  const double rank = std::max(1.0, std::ceil(fraction * static_cast<double>(count)));
  if (rank >= static_cast<double>(count)) return max_ns;
  std::uint64_t seen = 0;
  for (std::size_t bucket = 0; bucket < buckets.size(); ++bucket) {
    seen += buckets[bucket];
    if (static_cast<double>(seen) < rank) continue;
    const double middle = middle_of_bucket(bucket);
    if (middle >= static_cast<double>(max_ns)) break;
    return std::max(min_ns, static_cast<Nanoseconds>(middle));
  }
  return max_ns;
}

}  // namespace perilune::profiler
