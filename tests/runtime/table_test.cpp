#include "tests/runtime/bare_vm.h"

namespace perilune {
namespace {

using Tables = BareVm;

TEST_F(Tables, ShareAShapeWhenBuiltAlike) {
  Table& first = *new_table().table();
  Table& second = *new_table().table();
  for (const char* key : {"x", "y"}) first.set(vm, text(key), integer(1), KeyOrigin::Literal);
  for (const char* key : {"x", "y"}) second.set(vm, text(key), integer(2), KeyOrigin::Computed);
  EXPECT_FALSE(second.is_dictionary());
  EXPECT_EQ(first.shape, second.shape);
  EXPECT_EQ(second.get(text("y")).integer(), 2);
}

TEST_F(Tables, MakeOneShapeForALayoutOfTheirOwn) {
  root().set(vm, text("first"), integer(0), KeyOrigin::Literal);
  const Shape* own = root().shape;
  for (const char* key : {"x", "y", "z"}) root().set(vm, text(key), integer(1), KeyOrigin::Literal);
  EXPECT_EQ(root().shape, own);
  EXPECT_EQ(own->parent, vm.shapes.empty());
}

TEST_F(Tables, KeepTheirKeysWhenAnotherFollowsPartOfTheWay) {
  const Value follower = new_table();
  root().set(vm, 1, follower);
  for (const char* key : {"x", "y", "z"}) root().set(vm, text(key), integer(1), KeyOrigin::Literal);
  for (const char* key : {"x", "y", "w"}) {
    follower.table()->set(vm, text(key), integer(2), KeyOrigin::Literal);
  }
  vm.collector.collect_all();
  EXPECT_EQ(follower.table()->shape->parent, root().shape->parent);
  EXPECT_EQ(follower.table()->find(text("z")), nullptr);
  EXPECT_EQ(root().find(text("w")), nullptr);
  EXPECT_EQ(root().get(text("z")).integer(), 1);
}

TEST_F(Tables, SpendLittleOnShapesThatNoneShare) {
  constexpr std::int64_t kTables = 5000;
  for (std::int64_t index = 1; index <= kTables; ++index) {
    root().set(vm, index, new_table());
    root().get(index).table()->set(vm, text("key" + std::to_string(index)), integer(index),
                                   KeyOrigin::Literal);
  }
  EXPECT_LT(vm.heap.program_bytes() / kTables, sizeof(Shape) * 2 / 3);
}

TEST_F(Tables, MakeNoShapeForAComputedKey) {
  root().set(vm, text("known"), integer(1), KeyOrigin::Literal);
  root().set(vm, text("from data"), integer(2), KeyOrigin::Computed);
  EXPECT_TRUE(root().is_dictionary());
  EXPECT_EQ(root().get(text("known")).integer(), 1);
}

TEST_F(Tables, BecomeDictionariesPastTheLargestShape) {
  for (int key = 0; key <= Shape::kMaxKeys; ++key) {
    EXPECT_FALSE(root().is_dictionary());
    root().set(vm, text("key" + std::to_string(key)), integer(key), KeyOrigin::Literal);
  }
  EXPECT_TRUE(root().is_dictionary());
  Value pair[2] = {kNil, kNil};
  std::int64_t visited = 0;
  for (std::uint32_t at = 0; (at = root().next(at, pair)) != Table::kEnd;) {
    EXPECT_EQ(pair[1].integer(), visited++);
  }
  EXPECT_EQ(visited, Shape::kMaxKeys + 1);
}

TEST_F(Tables, MoveKeysFilledBackwardIntoTheArray) {
  for (std::int64_t key = 1000; key >= 1; --key) root().set(vm, key, integer(key));
  EXPECT_EQ(root().array_capacity, 1024);
  EXPECT_EQ(root().length(), 1000);
}

TEST_F(Tables, KeepSparseKeysOutOfTheArray) {
  for (std::int64_t key = 1; key < std::int64_t{1} << 40; key *= 3)
    root().set(vm, key, integer(key));
  EXPECT_LE(root().array_capacity, 4);
}

TEST_F(Tables, StaySmallAsAQueueSlides) {
  const std::uint64_t before = vm.heap.bytes_in_use();
  for (std::int64_t key = 1; key <= 100'000; ++key) {
    root().set(vm, key, integer(key));
    root().set(vm, key - 50, kNil);
  }
  EXPECT_LT(vm.heap.bytes_in_use() - before, 16'000);
  EXPECT_EQ(root().get(std::int64_t{99'951}).integer(), 99'951);
}

}  // namespace
}  // namespace perilune
