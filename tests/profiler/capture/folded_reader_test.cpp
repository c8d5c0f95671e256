#include "profiler/capture/byte_stream.h"
#include "tests/profiler/report/sample_profiles.h"

namespace perilune::profiler {
namespace {

constexpr std::string_view kCleanStacks = "main;load 5\nmain;load;read file 7\nmain;step 3\n";

std::string in_utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8);
  }
  return bytes;
}

TEST(FoldedReader, EveryFormGivesTheCleanResult) {
  for (const std::string& form : std::vector<std::string>{
           "main;load 5\r\nmain;load;read file 7\r\nmain;step 3\r\n",
           "main;load 5\rmain;load;read file 7\rmain;step 3",
           "\xEF\xBB\xBFmain;load 5\nmain;load;read file 7\n\n \nmain;step 3",
           "# interval: 100\n// more 2\nmain;load 5\nmain;load;read file 7\nmain;step 3\nbad "
           "line\n",
           "main;load 2.5\nmain;load;read file 7.0\nmain;step 3e0\nmain;load 2.5\n",
           "main;load 9 5\nmain;load;read file 0 7\nmain;step 1 3\n",
           "main_[j];load_[i] 5\nmain;load;read file_[k] 7\nmain;step 3\n",
           "main;load; 5\nmain;load;read file; 7\nmain;step; 3\n",
           "main;step 1\nmain;load;read file 7\nmain;load 5\nmain;step 2\n",
           "  main;load\t5  \nmain; load; read file   7\nmain;step 3\n", gzip(kCleanStacks),
           in_utf16(u"\uFEFFmain;load 5\r\nmain;load;read file 7\r\nmain;step 3", false),
           in_utf16(u"\uFEFFmain;load 5\nmain;load;read file 7\nmain;step 3\n", true),
           in_utf16(u"main;load 5\nmain;load;read file 7\nmain;step 3\n", false)}) {
    EXPECT_EQ(stacks_of(profile_of(form)), kCleanStacks) << form;
    EXPECT_EQ(render_output(profile_of(form), ".txt"),
              render_output(profile_of(kCleanStacks), ".txt"));
  }
}

TEST(FoldedReader, ReadsAcrossAnyBlockBoundary) {
  const std::string bytes =
      in_utf16(u"\uFEFF" + std::u16string(3000, u'\n') + u"é;🌙 2\r\né;日 1\r\n", false);
  const ByteSource source = bytes_of_text(bytes);
  const auto trickle = [&](std::span<char> buffer) { return source(buffer.first(1)); };
  EXPECT_EQ(stacks_of(read_input(trickle).value().profile), "é;日 1\né;🌙 2\n");
}

TEST(FoldedReader, ANamePrefixIsNotTheSameFrame) {
  EXPECT_EQ(stacks_of(profile_of("a;bc 1\na;b 2\na;bc;d 3\na;b;d 4\n")),
            "a;b 2\na;b;d 4\na;bc 1\na;bc;d 3\n");
}

TEST(FoldedReader, CountsTheLinesItSkips) {
  EXPECT_THAT(read_input(bytes_of_text("# note\na 1\r\nb\r\nc -1\nd nan\n")).value().warnings,
              ElementsAre("skipped 4 lines that are not stacks (1 comment, 3 without a stack and a "
                          "count, from line 3), which is 80.0% of the lines"));
}

TEST(FoldedReader, ANameMayEndInANumber) {
  EXPECT_EQ(row_of(profile_of("main;line 12 30\nmain 4\n"), "line 12").self[Weight::Time], 30);
}

TEST(FoldedReader, KeepsFractions) {
  EXPECT_THAT(view_of(print_top_view, profile_of("a 0.25\nb 1000.5\n")),
              ContainsRegex("1,000.5 .* b\n +0.25 .* a\n"));
  EXPECT_EQ(stacks_of(profile_of("a 1.5\nb 1.5\n")), "a 2\nb 1\n");
  EXPECT_EQ(stacks_of(profile_of("a 0.003\nb 0.01\n")), "a 3\nb 10\n");
}

TEST(FoldedReader, TakesAStatedWeight) {
  const Input input =
      read_input(bytes_of_text("a 2048"), {.folded_weight = Weight::AllocBytes}).value();
  EXPECT_THAT(view_of(print_top_view, input.profile, {.weight = Weight::AllocBytes}),
              HasSubstr("2.00 KiB"));
}

TEST(FoldedReader, NamesWhyItRefuses) {
  EXPECT_THAT(refusal_of("a 1\n" + std::string(65 << 20, 'x')), HasSubstr("line 2 is longer"));
  EXPECT_THAT(refusal_of(""), HasSubstr("empty"));
  EXPECT_THAT(refusal_of("\n\n"), HasSubstr("empty"));
  EXPECT_THAT(refusal_of(std::string(64, '\0')), HasSubstr("binary"));
  EXPECT_THAT(refusal_of(render_output(full_profile(), ".pprof")), HasSubstr("binary"));
  EXPECT_THAT(refusal_of("hello there\n"), HasSubstr("no stacks"));
  EXPECT_THAT(refusal_of("a 1e30\n"), HasSubstr("too large"));
  for (const char* extension : {".json", ".html", ".svg", ".callgrind", ".dot"}) {
    EXPECT_THAT(refusal_of(render_output(full_profile(), extension)), HasSubstr("only be written"));
  }
}

}  // namespace
}  // namespace perilune::profiler
