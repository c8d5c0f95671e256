#include "runtime/memory/marker.h"
#include "tests/runtime/bare_vm.h"

namespace perilune {
namespace {

using Collecting = BareVm;

TEST_F(Collecting, GivesBackEveryByteOfGarbageAndItsShapes) {
  vm.collector.collect_all();
  const std::uint64_t before = vm.heap.program_bytes();
  for (int index = 0; index < 1000; ++index) {
    const Value key = text(std::string(index % 100 + 2, 'k') + std::to_string(index));
    new_table().table()->set(vm, key, new_table(), KeyOrigin::Literal);
  }
  vm.collector.collect_all();
  EXPECT_EQ(vm.heap.program_bytes(), before);
}

TEST_F(Collecting, MinorKeepsWhatOnlyAnOldTableRefersTo) {
  // One table is scanned again after a store; the other is too long for that.
  for (const std::int64_t length : {1, 5000}) {
    const Value old = new_table();
    root().set(vm, length, old);
    for (std::int64_t key = 1; key <= length; ++key) old.table()->set(vm, key, integer(0));
    vm.collector.set_generational(true);
    vm.collector.collect_all();
    const std::uint64_t before = vm.heap.bytes_in_use();

    old.table()->set(vm, 1, new_table());
    new_table();
    ASSERT_TRUE(vm.collector.step_on_request(0));
    EXPECT_EQ(vm.heap.bytes_in_use(), before + sizeof(Table));
    EXPECT_TRUE(vm.heap.is_marked(old.table()->get(std::int64_t{1}).object()));
  }
}

TEST_F(Collecting, MinorFinalizesTheYoungAndLeavesTheOldToAMajor) {
  FinalizerQueue& finalizers = vm.collector.finalizers();
  const Value old = new_table();
  root().set(vm, 1, old);
  vm.collector.watch(old.object());
  vm.collector.set_generational(true);
  vm.collector.collect_all();

  root().set(vm, 1, kNil);
  const Value young = new_table();
  vm.collector.watch(young.object());
  ASSERT_TRUE(vm.collector.step_on_request(0));
  ASSERT_TRUE(finalizers.any_due());
  EXPECT_EQ(finalizers.take_due(), young.object());
  EXPECT_FALSE(finalizers.any_due());

  vm.collector.collect_all();
  ASSERT_TRUE(finalizers.any_due());
  EXPECT_EQ(finalizers.take_due(), old.object());
}

TEST_F(Collecting, VisitsEachObjectOnceWhenPagesAreLent) {
  std::int64_t kept = 0;
  for (const std::size_t length : {300, 100, 180, 50}) {
    for (int index = 0; index < 20'000; ++index) {
      const Value string = text(std::string(length, 's'));
      if (index % 20 == 0) root().set(vm, ++kept, string);
    }
    vm.collector.collect_all();
  }
  std::int64_t found = 0;
  vm.heap.for_each_object(
      [&](Object* object, std::size_t) { found += object->tag == Tag::LongString; });
  EXPECT_EQ(found, kept);
}

TEST_F(Collecting, MarksEveryLongTableInSlices) {
  constexpr std::uint32_t kLength = 100'000;
  for (std::int64_t key = 1; key <= 3; ++key) {
    root().set(vm, key, new_table());
    root().get(key).table()->reserve_list(vm, kLength);
  }
  Marker marker(vm, vm.heap);
  marker.mark_roots();
  for (bool done = false; !done;) {
    const std::uint64_t before = marker.visited_bytes();
    done = marker.advance(1024);
    ASSERT_LT(marker.visited_bytes() - before, kLength * sizeof(Value) / 50);
  }
  EXPECT_GE(marker.visited_bytes(), 3 * kLength * sizeof(Value));
}

}  // namespace
}  // namespace perilune
