#include "tests/runtime/bare_vm.h"

namespace perilune {
namespace {

using Strings = BareVm;

TEST_F(Strings, AreInternedUpToTheShortLimit) {
  for (std::size_t length = 0; length <= kMaxShortString + 1; ++length) {
    const std::string bytes(length, 'a');
    EXPECT_EQ(text(bytes).bits == text(bytes).bits, length <= kMaxShortString) << length;
  }
}

TEST_F(Strings, DifferByAnyOneByte) {
  for (std::size_t length = 1; length <= kMaxShortString; ++length) {
    const Value plain = text(std::string(length, 'a'));
    for (std::size_t at = 0; at < length; ++at) {
      std::string changed(length, 'a');
      changed[at] = '\0';
      EXPECT_NE(text(changed).string()->hash, plain.string()->hash);
      EXPECT_EQ(text(changed).string()->view(), changed);
    }
  }
}

TEST_F(Strings, AreStillFoundWhenTheirNeighboursAreCollected) {
  constexpr std::int64_t kCount = 9000;
  vm.collector.collect_all();
  const std::size_t before = vm.strings.count();
  for (std::int64_t index = 1; index <= kCount; ++index) {
    const Value string = text("string " + std::to_string(index));
    if (index % 3 == 0) root().set(vm, index / 3, string);
  }
  vm.collector.collect_all();
  EXPECT_EQ(vm.strings.count() - before, kCount / 3);
  for (std::int64_t index = 3; index <= kCount; index += 3) {
    ASSERT_EQ(text("string " + std::to_string(index)).bits, root().get(index / 3).bits);
  }
}

}  // namespace
}  // namespace perilune
