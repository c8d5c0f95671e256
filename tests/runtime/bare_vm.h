// A VM with a heap and no interpreter. Its registry is the only root.
#pragma once

#include <gtest/gtest.h>

#include <memory>

#include "runtime/memory/default_allocator.h"
#include "runtime/vm.h"

namespace perilune {

class BareVm : public testing::Test {
 protected:
  BareVm() {
    for (int index = 0; index < kMetamethodCount; ++index) {
      vm.metamethod_names[index] = make_string(vm, kMetamethodNames[index]);
      vm.metamethod_names[index]->metamethod = static_cast<std::uint8_t>(index + 1);
    }
    make_table(vm, vm.registry);
  }
  ~BareVm() override {
    vm.heap.free_everything();
    owner.reset();
    EXPECT_EQ(held_bytes, 0);
  }

  Table& root() const { return *vm.registry.table(); }
  Value text(const std::string& bytes) { return Value::of(make_string(vm, bytes)); }
  Value new_table() {
    Value table = kNil;
    make_table(vm, table);
    return table;
  }
  static Value integer(std::int64_t value) { return Value::of(value); }

  static void* allocate(void* held, void* block, std::size_t old_size, std::size_t size) {
    *static_cast<std::size_t*>(held) += size - old_size;
    return default_allocator(nullptr, block, old_size, size);
  }

  std::size_t held_bytes = 0;
  std::unique_ptr<Vm> owner = std::make_unique<Vm>(Allocator{allocate, &held_bytes});
  Vm& vm = *owner;
};

}  // namespace perilune
