#include "profiler/report/statements.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace perilune::profiler {
namespace {

// Of the line that ends with `--`.
bool grows(const std::string& text) {
  Profile profile;
  const auto id = static_cast<FunctionId>(profile.functions.size());
  profile.functions.push_back({.kind = FunctionKind::Script, .source = "app.lua"});
  profile.sources.push_back({"app.lua", text});
  const auto line = std::ranges::count(text.substr(0, text.find("--")), '\n') + 1;
  const SourceLine where{id, static_cast<std::uint32_t>(line)};
  SourceLines sources(profile);
  return appends_to_itself(sources, where) || formats_itself(sources, where);
}

TEST(Statements, AStringGrowsFromItsOwnValue) {
  for (const char* text : {
           "text = text .. piece --",
           "self.log = piece..self.log --",
           "t[k] = (t[k] or '') .. piece --",
           "text = text\n  .. piece --",
           "text = ('%s %d'):format(text, n) --",
           "local longer = text .. piece --\ntext = longer",
           "local text = ''\nfor i = 1, n do\n  text = text .. i --\nend",
           "local text = '' while more() do text = text .. 1 end --",
           "local text = ''\n::again::\ntext = text .. 1 --\ngoto again",
           "local text = ''\nlocal function add(x)\n  text = text .. x --\nend",
           "local text = self.text\ntext = text .. piece --\nself.text = text",
       }) {
    EXPECT_TRUE(grows(text)) << text;
  }
}

TEST(Statements, OtherStringsDoNot) {
  for (const char* text : {
           "copy = text .. piece --",
           "local text = text .. piece --",
           "text = self.text .. piece --",
           "text = ('%d'):format(#text) --",
           "local longer = text .. piece --\ncopy = longer",
           "for i = 1, n do\n  local reply = status\n  reply = reply .. body --\n  "
           "send(reply)\nend",
           "for i = 1, n do local reply = 'OK' reply = reply .. body all[i] = reply end --",
       }) {
    EXPECT_FALSE(grows(text)) << text;
  }
}

}  // namespace
}  // namespace perilune::profiler
