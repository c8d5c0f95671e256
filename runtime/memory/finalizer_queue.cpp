#include "runtime/memory/finalizer_queue.h"

#include <algorithm>
#include <new>
#include <span>

#include "runtime/table/table.h"
#include "runtime/userdata.h"

namespace perilune {
namespace {

void set_watched(Object* object, bool watched) {
  if (object->tag == Tag::Userdata) {
    static_cast<Userdata*>(object)->has_finalizer = watched;
    return;
  }
  std::uint8_t& flags = static_cast<Table*>(object)->flags;
  flags = watched ? flags | Table::kHasFinalizer : flags & ~Table::kHasFinalizer;
}

}  // namespace

bool FinalizerQueue::has(const Object* object) {
  if (object->tag == Tag::Userdata) return static_cast<const Userdata*>(object)->has_finalizer;
  return (static_cast<const Table*>(object)->flags & Table::kHasFinalizer) != 0;
}

bool FinalizerQueue::watch(Object* object) {
  try {
    const std::size_t needed = due_.size() + watched_.size() + 1;
    if (due_.capacity() < needed) due_.reserve(needed + needed / 2);
    watched_.push_back(object);
  } catch (const std::bad_alloc&) {
    return false;
  }
  set_watched(object, true);
  return true;
}

template <typename Predicate>
void FinalizerQueue::collect_if(std::size_t first, Predicate is_due) {
  due_.erase(due_.begin(), due_.begin() + static_cast<std::ptrdiff_t>(next_due_));
  next_due_ = 0;
  const auto already_due = static_cast<std::ptrdiff_t>(due_.size());
  survivors_ = first;
  for (Object* object : std::span(watched_).subspan(first)) {
    if (is_due(object)) {
      due_.push_back(object);
    } else {
      watched_[survivors_++] = object;
    }
  }
  watched_.resize(survivors_);
  std::reverse(due_.begin() + already_due, due_.end());
}

void FinalizerQueue::collect_unmarked(const Heap& heap, bool marks_kept) {
  collect_if(marks_kept ? survivors_ : 0,
             [&](const Object* object) { return !heap.is_marked(object); });
}

void FinalizerQueue::collect_all() {
  collect_if(0, [](const Object*) { return true; });
}

void FinalizerQueue::shrink_if_sparse() {
  constexpr std::size_t kLeastRoom = 16;
  const std::size_t room = (watched_.size() + due_.size() - next_due_) * 2 + kLeastRoom;
  if (due_.capacity() <= room * 2) return;
  try {
    Objects due(due_.get_allocator());
    due.reserve(room);
    due.assign(due_.begin() + static_cast<std::ptrdiff_t>(next_due_), due_.end());
    due_.swap(due);
    next_due_ = 0;
    watched_ = Objects(watched_);
  } catch (const std::bad_alloc&) {
    return;  // what has not shrunk is as it was
  }
}

void FinalizerQueue::mark_due(Marker& marker) const {
  for (Object* object : due()) marker.mark(object);
}

Object* FinalizerQueue::take_due() {
  Object* object = due_[next_due_++];
  set_watched(object, false);
  return object;
}

}  // namespace perilune
