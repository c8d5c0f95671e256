// The messages are those of Lua 5.4.8.
#include <initializer_list>
#include <utility>
#include <vector>

#include "tests/vm/compiler/compiled.h"

namespace perilune::compiler {
namespace {

void expect_errors(std::initializer_list<std::pair<const char*, const char*>> cases) {
  for (const auto& [source, message] : cases) {
    EXPECT_EQ(error_of(source), std::string("test:") + message);
  }
}

TEST(SyntaxErrors, Tokens) {
  expect_errors({
      {"x='a\nb'", "1: unfinished string near ''a'"},
      {"x='a", "1: unfinished string near <eof>"},
      {"x='\\65\\q'", "1: invalid escape sequence near ''A\\q'"},
      {"x='\\xg'", "1: hexadecimal digit expected near ''\\xg'"},
      {"x='\\u1'", "1: missing '{' near ''\\u1'"},
      {"x='\\u{12'", "1: missing '}' near ''\\u{12''"},
      {"x='\\u{80000000}'", "1: UTF-8 value too large near ''\\u{80000000'"},
      {"x='\\256'", "1: decimal escape too large near ''\\256''"},
      {"x=[[a\n\n", "3: unfinished long string (starting at line 1) near <eof>"},
      {"--[==[a\n]=]", "2: unfinished long comment (starting at line 1) near <eof>"},
      {"x=[=a", "1: invalid long string delimiter near '[='"},
      {"x=1e+-3", "1: malformed number near '1e+'"},
      {"x=1..2", "1: malformed number near '1..2'"},
      {"x=0x1g", "1: malformed number near '0x1g'"},
      {"x=\001", "1: unexpected symbol near '<\\1>'"},
      {"x=\377", "1: unexpected symbol near '<\\255>'"},
      {"'a\\65'", "1: unexpected symbol near ''aA''"},
      {"[==[\na\015\nb]==]", "3: unexpected symbol near '[==[a\nb]==]'"},
  });
}

TEST(SyntaxErrors, Grammar) {
  expect_errors({
      {"for i", "1: '=' or 'in' expected near <eof>"},
      {"for 1", "1: <name> expected near '1'"},
      {"x=}", "1: unexpected symbol near '}'"},
      {"a:b", "1: function arguments expected near <eof>"},
      {"a b", "1: syntax error near 'b'"},
      {"(a)=1", "1: syntax error near '='"},
      {"a,f()=1", "1: syntax error near '='"},
      {"a,b", "1: '=' expected near <eof>"},
      {"function f(a,1) end", "1: <name> or '...' expected near '1'"},
      {"function f(...,a) end", "1: ')' expected near ','"},
      {"return 1 2", "1: <eof> expected near '2'"},
      {"if x then\n", "2: 'end' expected (to close 'if' at line 1) near <eof>"},
      {"repeat\n", "2: 'until' expected (to close 'repeat' at line 1) near <eof>"},
      {"f(1\n2", "2: ')' expected (to close '(' at line 1) near '2'"},
      {"x={[1]}", "1: '=' expected near '}'"},
      {"x={a b}", "1: '}' expected near 'b'"},
      {"function f() return ... end", "1: cannot use '...' outside a vararg function near '...'"},
  });
}

TEST(SyntaxErrors, Scopes) {
  expect_errors({
      {"\nbreak\n", "3: break outside loop at line 2"},
      {"while x do f=function() break end end", "1: break outside loop at line 1"},
      {"function f()\n goto x\n end \n ::x::", "4: no visible label 'x' for <goto> at line 2"},
      {"goto l;local a,b\n::l:: x=1", "2: <goto l> at line 1 jumps into the scope of local 'a'"},
      {"goto l do ::l:: end", "1: no visible label 'l' for <goto> at line 1"},
      {"repeat goto l; local a ::l:: until a",
       "1: <goto l> at line 1 jumps into the scope of local 'a'"},
      {"::a:: x=1\ndo ::a:: end", "2: label 'a' already defined on line 1"},
      {"local x<const> =1; x=2", "1: attempt to assign to const variable 'x'"},
      {"local x<close>; function f() x=2 end", "1: attempt to assign to const variable 'x'"},
      {"local x<const> =1; function x() end", "1: attempt to assign to const variable 'x'"},
      {"local x<foo> =1", "1: unknown attribute 'foo'"},
      {"local a<close>,b<close>", "1: multiple to-be-closed variables in local list"},
  });
}

TEST(SyntaxErrors, ALabelAtTheEndOfABlockIsOutsideItsVariables) {
  EXPECT_EQ(error_of("do goto l; local a ::l:: ; ::m:: end ::l::"), "");
}

TEST(SyntaxErrors, NoPrefixOfAProgramIsReadPastItsEnd) {
  const std::string source =
      "local a <const> = {x = 0x1p-2, [==[\r\n]=]]==], '\\z \\x41\\u{41}\\065\\\n'} --[[]] --\n"
      "return a.x ~= 1e+1 // .5, ...";
  ASSERT_EQ(error_of(source), "");
  for (std::size_t size = 0; size < source.size(); ++size) {
    // An exact allocation, so that a sanitizer sees a read past it.
    const std::vector<char> prefix(source.data(), source.data() + size);
    const std::string message = error_of({prefix.data(), size});
    EXPECT_TRUE(message.empty() || message.starts_with("test:")) << message;
  }
}

}  // namespace
}  // namespace perilune::compiler
