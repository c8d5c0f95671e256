// What reports say about a profile's heap snapshots: who holds the memory, of what classes it is,
// and where it was allocated.
#pragma once

#include "profiler/core/profile.h"
#include "profiler/heap/classes.h"
#include "profiler/heap/holders.h"

namespace perilune::profiler {

struct ClassShare {
  std::string name{};
  std::int64_t count = 0;
  std::int64_t bytes = 0;
  std::int64_t retained_bytes = 0;  // Only in the list for the whole heap, as is the next.
  HeapNode largest = 0;
};

struct PlaceShare {
  HeapPlace place{};
  std::int64_t bytes = 0;
};

struct Retainer {
  Holding::Kind kind = Holding::Kind::Whole;
  std::vector<HeapPath> paths{};  // The best first; for shared memory, one for each holder.
  std::string type{};             // The holder's class.
  std::int64_t self_bytes = 0;
  std::int64_t retained_bytes = 0;
  std::int64_t retained_count = 0;
  std::int64_t growth = 0;  // Only in a comparison.
  // These two are short lists, largest first.
  std::vector<ClassShare> classes{};
  std::vector<PlaceShare> lines{};
  // Where the holder was allocated, or else the function or call on the way to it. It may be empty.
  HeapPlace place{};

  // The best path, or those of all who share it.
  [[nodiscard]] std::string title() const;
};

class HeapAnalysis {
 public:
  explicit HeapAnalysis(std::vector<HeapSnapshotPointer> read);
  HeapAnalysis(const HeapAnalysis&) = delete;

  [[nodiscard]] std::int64_t total_bytes() const { return dominators.retained_bytes[0]; }
  // The holders that retain more than the same paths do in `base`, those that grew most first.
  [[nodiscard]] std::vector<Retainer> grown_since(const HeapAnalysis& base) const;
  [[nodiscard]] HeapPlace place_of(HeapNode node) const;

  const std::vector<HeapSnapshotPointer> snapshots;
  const HeapGraph graph{snapshots};
  const Dominators dominators{graph};
  const HeapPaths paths{graph, dominators};
  const HeapClasses classes{graph, paths};
  std::int64_t object_count = 0;
  std::vector<ClassShare> by_class;  // Largest first, as is the next.
  std::vector<Retainer> retainers;

 private:
  void count_classes();
  [[nodiscard]] std::vector<Retainer> find_retainers(std::span<const std::int64_t> weights) const;
  [[nodiscard]] Retainer describe(const Holding& holding) const;
};

// Null if the profile has no snapshot. The profile must outlive it. Any thread may call this.
std::shared_ptr<const HeapAnalysis> analyse_heap(const Profile& profile);

}  // namespace perilune::profiler
