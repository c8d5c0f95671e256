// The objects that have a `__gc` metamethod, and those of them that are due to be finalized.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "runtime/memory/block_allocator.h"
#include "runtime/memory/heap.h"
#include "runtime/memory/marker.h"

namespace perilune {

class FinalizerQueue {
 public:
  explicit FinalizerQueue(Heap& heap) : watched_(Objects::allocator_type{&heap}), due_(watched_) {}

  // Whether this table or userdata is already watched or due.
  static bool has(const Object* object);
  // False if there is no memory for it.
  bool watch(Object* object);

  // Makes the unmarked objects due, last watched first. This needs no memory. If marks have been
  // kept since the last time, only the objects that were watched after it are looked at.
  void collect_unmarked(const Heap& heap, bool marks_kept);
  void collect_all();
  void mark_due(Marker& marker) const;

  void shrink_if_sparse();

  std::span<Object* const> due() const { return std::span(due_).subspan(next_due_); }
  bool any_due() const { return next_due_ < due_.size(); }
  // The object is then ordinary again, and may be watched anew.
  Object* take_due();

 private:
  using Objects = std::vector<Object*, BlockAllocator<Object*>>;

  template <typename Predicate>
  void collect_if(std::size_t first, Predicate is_due);

  Objects watched_;
  Objects due_;                // always has room for all of `watched_`
  std::size_t survivors_ = 0;  // so many of `watched_` were there at the last collection
  std::size_t next_due_ = 0;
};

}  // namespace perilune
