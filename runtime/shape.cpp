#include "runtime/shape.h"

#include "runtime/vm.h"

namespace perilune {

ShapeTree::ShapeTree() : empty_{} {
  empty_.tag = Tag::Shape;
  empty_.index_slot = Shape::kAbsent;
  empty_.buckets.fill(Shape::kAbsent);
  none_ = empty_;
  none_.metamethods = ~std::uint32_t{0};
}

Shape* ShapeTree::add_child(Vm& vm, Shape* parent, String* key) {
  if (Shape* known = find_child(parent, key)) return known;
  if (parent->count == Shape::kMaxKeys || count_ == kMaxShapes) return nullptr;

  auto* child = vm.heap.make<Shape>(Tag::Shape, AllocationType::Internal);
  const std::uint8_t slot = parent->count;
  child->count = slot + 1;
  child->index_slot = parent->index_slot;
  child->metamethods = parent->metamethods;
  if (key->metamethod != 0) {
    const auto metamethod = static_cast<Metamethod>(key->metamethod - 1);
    child->metamethods |= bit_of(metamethod);
    if (metamethod == Metamethod::Index) child->index_slot = slot;
  }
  child->keys = parent->keys;
  child->keys[slot] = key;
  child->buckets = parent->buckets;
  std::uint32_t bucket = key->hash;
  while (child->buckets[bucket & Shape::kBucketMask] != Shape::kAbsent) ++bucket;
  child->buckets[bucket & Shape::kBucketMask] = slot;

  child->recent_child = nullptr;
  child->child_keys = 0;
  child->parent = parent;
  parent->child_keys |= Shape::key_bit(key);
  Shape*& chain = chain_of(parent, key);
  child->next_in_chain = chain;
  chain = child;
  ++count_;
  has_young_ = true;
  return parent->recent_child = child;
}

void ShapeTree::remove_unmarked(std::uint8_t live_mark) {
  has_young_ = false;
  for (Shape*& chain : chains_) {
    for (Shape** link = &chain; *link != nullptr;) {
      Shape* shape = *link;
      if (shape->mark == live_mark) {
        link = &shape->next_in_chain;
        continue;
      }
      if (shape->parent->recent_child == shape) shape->parent->recent_child = nullptr;
      *link = shape->next_in_chain;
      --count_;
    }
  }
}

}  // namespace perilune
