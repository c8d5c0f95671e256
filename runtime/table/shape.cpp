#include "runtime/table/shape.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "runtime/vm.h"

namespace perilune {

void Shape::append(String* key) {
  const std::uint8_t slot = count++;
  keys[slot] = key;
  if (key->metamethod != 0) {
    const auto metamethod = static_cast<Metamethod>(key->metamethod - 1);
    metamethods |= bit_of(metamethod);
    if (metamethod == Metamethod::Index) index_slot = slot;
  }
  std::uint32_t bucket = key->hash;
  while (buckets[bucket & kBucketMask] != kAbsent) ++bucket;
  buckets[bucket & kBucketMask] = slot;
}

ShapeTree::ShapeTree(Heap& heap) : heap_(heap), empty_{} {
  empty_.tag = Tag::Shape;
  empty_.index_slot = Shape::kAbsent;
  empty_.buckets.fill(Shape::kAbsent);
  empty_.shared = true;
  none_ = empty_;
  none_.metamethods = ~std::uint32_t{0};
}

ShapeTree::~ShapeTree() { free_chains(chains_); }

Shape* ShapeTree::add_key(Vm& vm, Shape* parent, String* key) {
  if (Shape* known = find_child(parent, key)) return known;
  if (parent->count == Shape::kMaxKeys) return nullptr;
  if (!parent->shared) {
    parent->append(key);
    vm.collector.barrier(parent, key);
    return parent;
  }
  if (count_ == kMaxShapes) return nullptr;

  auto* child = heap_.make<Shape>(Tag::Shape, AllocationType::Internal);
  *child = *parent;
  child->mark = Heap::kUnmarked;
  child->recent_child = nullptr;
  child->child_keys = 0;
  child->parent = parent;
  child->append(key);
  // Sought only now, as making the child may have collected it.
  Shape* const longer = find_branch(parent, key);
  child->shared = longer != nullptr;
  if (longer != nullptr) {
    unlink(longer);
    longer->parent = child;
    link(longer);
    vm.collector.barrier(longer, child);
  }
  link(child);
  has_young_ = true;
  if (++count_ > chains_.size()) resize_chains(chains_.size() * 2);
  return child;
}

void ShapeTree::link(Shape* child) {
  child->parent->child_keys |= Shape::key_bit(child->first_own_key());
  child->next_in_chain = std::exchange(chain_of(child->parent, child->first_own_key()), child);
}

void ShapeTree::unlink(const Shape* child) {
  Shape** link = &chain_of(child->parent, child->first_own_key());
  while (*link != child) link = &(*link)->next_in_chain;
  *link = child->next_in_chain;
}

// Without the memory for more, the chains just get longer.
void ShapeTree::resize_chains(std::size_t count) {
  void* block = count == first_chains_.size() ? static_cast<void*>(first_chains_.data())
                                              : heap_.try_allocate_internal(count * sizeof(void*));
  if (block == nullptr) return;
  const std::span<Shape*> old_chains = std::exchange(chains_, {static_cast<Shape**>(block), count});
  std::ranges::fill(chains_, nullptr);
  for (Shape* shape : old_chains) {
    while (shape != nullptr) link(std::exchange(shape, shape->next_in_chain));
  }
  free_chains(old_chains);
}

void ShapeTree::shrink_if_sparse() {
  const std::size_t count = std::max(std::bit_ceil(count_ * 2), first_chains_.size());
  if (count * 2 <= chains_.size() && count_ * 8 < chains_.size()) resize_chains(count);
}

void ShapeTree::free_chains(std::span<Shape*> chains) {
  if (chains.data() == first_chains_.data()) return;
  heap_.free_internal(static_cast<void*>(chains.data()), chains.size_bytes());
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
