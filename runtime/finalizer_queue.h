// The objects that have a `__gc` metamethod, and those of them that are due to be finalized.
#pragma once

#include <cstddef>
#include <vector>

#include "runtime/heap.h"
#include "runtime/marker.h"

namespace perilune {

class FinalizerQueue {
 public:
  // Whether this table or userdata is already watched or due.
  static bool has(const Object* object);
  // False if there is no memory for it.
  bool watch(Object* object);

  // Makes the unmarked objects due, last watched first. This needs no memory.
  void collect_unmarked(const Heap& heap);
  void collect_all();
  void mark_due(Marker& marker) const;

  bool any_due() const { return next_due_ < due_.size(); }
  // The object is then ordinary again, and may be watched anew.
  Object* take_due();

 private:
  template <typename Predicate>
  void collect_if(Predicate is_due);

  std::vector<Object*> watched_;
  std::vector<Object*> due_;  // always has room for all of `watched_`
  std::size_t next_due_ = 0;
};

}  // namespace perilune
