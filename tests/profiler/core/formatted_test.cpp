#include "profiler/core/formatted.h"

#include <gtest/gtest.h>

namespace perilune::profiler {
namespace {

TEST(Formatted, KeepsTextOfAnyLength) {
  for (std::size_t size = 0; size < 600; ++size) {
    const std::string text(size, 'x');
    EXPECT_EQ(formatted("%s %.1f", text, 2.5), text + " 2.5");
  }
}

}  // namespace
}  // namespace perilune::profiler
