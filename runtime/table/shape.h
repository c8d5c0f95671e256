// Shapes: the keys of record-like tables, shared by all that were built the same way.
//
// A table with a shape stores only values, one for each key in order. Adding a key moves it to a
// child shape. Keys are short strings, and are never removed: a cleared field holds nil.
//
// A shape is large, and most layouts, such as a module's, belong to one table. So while only one
// table has come its way, a shape takes further keys itself, and may have many more than its
// parent. The shapes in between are made if a second table follows.
//
// An instruction caches the slot where it last found its key, and checks `keys[slot]`. That holds
// for every shape with the key in that slot, and keeps nothing alive. All shapes have room for the
// most keys so that the check needs no bounds.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "runtime/memory/heap.h"
#include "runtime/string.h"

namespace perilune {

struct Shape : Object {
  // Enough for most classes and libraries.
  static constexpr int kMaxKeys = 40;
  static constexpr int kAbsent = kMaxKeys;
  static constexpr std::uint32_t kBucketMask = 63;

  std::uint8_t count;
  std::uint8_t index_slot;    // of `__index`, or kAbsent
  std::uint32_t metamethods;  // the bits of those that may be among the keys
  Shape* recent_child;        // weak; shared, and with just one key more
  Shape* parent;
  Shape* next_in_chain;      // of the ShapeTree
  std::uint64_t child_keys;  // the `key_bit` of each child that it has had
  // Slots by hash, probed linearly.
  std::array<std::uint8_t, kBucketMask + 1> buckets;
  std::array<String*, kMaxKeys + 1> keys;  // null from `count` on
  bool shared;  // by several tables or by a constructor, so its keys are final

  // The one that it has beyond its parent's, or the first of those.
  String* first_own_key() const { return keys[parent->count]; }
  void append(String* key);

  static std::uint64_t key_bit(const String* key) { return std::uint64_t{1} << key->hash % 64; }

  int find(const String* key) const { return find(key, key->hash & kBucketMask); }
  // For a caller that has the key's first bucket at hand.
  int find(const String* key, std::size_t bucket) const {
    for (;; bucket = (bucket + 1) & kBucketMask) {
      const int slot = buckets[bucket];
      if (slot == kAbsent || keys[slot] == key) [[likely]]
        return slot;
    }
  }
};

// All the shapes of a VM. A shape keeps its parent alive, but not its children.
class ShapeTree {
 public:
  explicit ShapeTree(Heap& heap);
  ShapeTree(const ShapeTree&) = delete;
  ShapeTree& operator=(const ShapeTree&) = delete;
  ~ShapeTree();

  Shape* empty() { return &empty_; }
  // What dictionaries have instead of a shape: no key is found in it.
  Shape* none() { return &none_; }

  // The shape with just `key` more, for the caller to share, if it exists; or else null.
  Shape* find_child(Shape* parent, const String* key) {
    Shape* child = parent->recent_child;
    if (child != nullptr && child->keys[parent->count] == key) return child;
    child = find_branch(parent, key);
    if (child == nullptr || child->count != parent->count + 1) return nullptr;
    child->shared = true;
    return parent->recent_child = child;
  }
  // The child whose next key is `key`, however many more it has; or else null.
  Shape* find_branch(const Shape* parent, const String* key) {
    if ((parent->child_keys & Shape::key_bit(key)) == 0) return nullptr;
    Shape* child = chain_of(parent, key);
    while (child != nullptr && (child->parent != parent || child->keys[parent->count] != key)) {
      child = child->next_in_chain;
    }
    return child;
  }
  // What the owner of `parent` has instead once it adds `key`, which may be `parent` itself. Null
  // if there are too many keys or shapes. Raises when memory runs out.
  Shape* add_key(Vm& vm, Shape* parent, String* key);
  // Whether shapes take so much of the heap that only constructors should make more.
  bool is_crowded() const {
    return count_ * sizeof(Shape) > kShapesOfAnyHeap * sizeof(Shape) + heap_.program_bytes() / 4;
  }

  void remove_unmarked(std::uint8_t live_mark);
  void shrink_if_sparse();
  // Whether any has been added since then.
  bool has_young() const { return has_young_; }

  // A root, for a shape that no table has yet.
  Shape* pinned = nullptr;

 private:
  // Past this, new layouts become dictionaries: shapes pay only when tables share them, and while
  // they fit in a cache. A program of 10,000 lines has about a thousand.
  static constexpr std::size_t kMaxShapes = 8192;
  static constexpr std::size_t kShapesOfAnyHeap = 256;

  Shape*& chain_of(const Shape* parent, const String* key) {
    return chains_[((reinterpret_cast<std::uintptr_t>(parent) >> 4) + key->hash) &
                   (chains_.size() - 1)];
  }
  void link(Shape* child);
  void unlink(const Shape* child);
  void resize_chains(std::size_t count);
  void free_chains(std::span<Shape*> chains);

  Heap& heap_;
  Shape empty_;
  Shape none_;
  std::size_t count_ = 0;
  bool has_young_ = false;
  std::array<Shape*, 32> first_chains_{};
  std::span<Shape*> chains_ = first_chains_;  // a power of two of them
};

}  // namespace perilune
