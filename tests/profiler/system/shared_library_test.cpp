#include "profiler/system/shared_library.h"

#include <gtest/gtest.h>

namespace perilune::profiler {
namespace {

TEST(SharedLibrary, AMissingLibraryLeavesNoErrorOnTheThread) {
  const auto library = SharedLibrary::private_copy("libperilune-missing.so");
  EXPECT_STREQ(dlerror(), nullptr);
  void (*function)() = nullptr;
  EXPECT_FALSE(library.find("anything", function));
}

TEST(SharedLibrary, AMissingSymbolLeavesNoErrorOnTheThread) {
  const auto library = SharedLibrary::private_copy("libc.so.6");
  int (*function)(int) = nullptr;
  ASSERT_TRUE(library.find("abs", function));
  EXPECT_EQ(function(-3), 3);
  EXPECT_FALSE(library.find("no_such_function", function));
  EXPECT_STREQ(dlerror(), nullptr);
}

}  // namespace
}  // namespace perilune::profiler
