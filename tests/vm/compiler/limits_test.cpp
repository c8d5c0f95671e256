#include "tests/vm/compiler/compiled.h"

namespace perilune::compiler {
namespace {

// Repeats `before N after` for each N.
std::string numbered(std::string_view before, std::string_view after, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text.append(before).append(std::to_string(i)).append(after);
  return text;
}

TEST(Limits, Variables) {
  EXPECT_EQ(error_of(repeated("local a ", 200)), "");
  EXPECT_EQ(error_of(repeated("local a ", 201)),
            "test:1: too many local variables (limit is 200) in main function near <eof>");
}

TEST(Limits, Upvalues) {
  const auto source = [](int inner) {
    return numbered("local a", " ", 128) + "function f() " + numbered("local b", " ", inner) +
           "\nreturn function() return " + numbered("a", "+", 128) + numbered("b", "+", inner) +
           "1 end end";
  };
  EXPECT_EQ(error_of(source(127)), "");
  EXPECT_EQ(error_of(source(128)),
            "test:2: too many upvalues (limit is 255) in function at line 2 near '+'");
}

TEST(Limits, Registers) {
  EXPECT_EQ(error_of("return x" + repeated(",x", 253)), "");
  EXPECT_EQ(error_of("return x" + repeated(",x", 254)),
            "test:1: function or expression needs too many registers near <eof>");
  EXPECT_EQ(error_of("return " + repeated("f(x, x, x, ", 70) + "x" + repeated(")", 70)),
            "test:1: function or expression needs too many registers");
}

TEST(Limits, Nesting) {
  EXPECT_EQ(error_of("return " + repeated("(", 190) + "1" + repeated(")", 190)), "");
  for (const char* opener : {"(", "{", "- ", "a..", "a^", "f(", "function() return "}) {
    EXPECT_EQ(error_of("return " + repeated(opener, 100'000)), "C stack overflow") << opener;
  }
  EXPECT_EQ(error_of(repeated("do ", 100'000)), "C stack overflow");
}

// Recursion this deep would overflow the C stack, and quadratic time would not finish.
TEST(Limits, ChainsHaveNoLimit) {
  constexpr int kLength = 100'000;
  for (const char* link : {"+a", ".b", "()", ":m()", "[a]", "==a", " and a", " or a and a"}) {
    EXPECT_EQ(error_of("local a; return a" + repeated(link, kLength)), "") << link;
  }
  EXPECT_EQ(error_of("if a then " + repeated("elseif a then ", kLength) + "end"), "");
  EXPECT_EQ(error_of(numbered("goto l", " ", kLength) + numbered("::l", ":: ", kLength)), "");
}

TEST(Limits, ConstantsHaveNoLimit) {
  const ChunkImage chunk =
      compiled("return {" + numbered("", ",", 50'000) + numbered("'", "',", 50'000) + "...}");
  EXPECT_EQ(chunk.main.constants.size(), 100'000);
  EXPECT_LT(chunk.main.register_count, 60);
}

}  // namespace
}  // namespace perilune::compiler
