#include <cstdarg>
#include <cstdint>
#include <cstring>

#include "tests/vm/capi/state_fixture.h"

namespace perilune::testing {
namespace {

using Values = StateFixture;

// One digit for each stack slot and the one above.
std::string answers(lua_State* L, int (*question)(lua_State*, int)) {
  std::string digits;
  for (int i = 1; i <= lua_gettop(L) + 1; ++i) digits += question(L, i) != 0 ? '1' : '0';
  return digits;
}

TEST_F(Values, AnswersWhatTheyAre) {
  push("nil, false, 1, 1.0, '0x10', 'x', {}, print, function() end, io.stdout");
  lua_pushlightuserdata(L, this);
  EXPECT_EQ(answers(L, lua_isnumber), "001110000000");
  EXPECT_EQ(answers(L, lua_isinteger), "001000000000");
  EXPECT_EQ(answers(L, lua_isstring), "001111000000");
  EXPECT_EQ(answers(L, lua_iscfunction), "000000010000");
  EXPECT_EQ(answers(L, lua_isuserdata), "000000000110");
  EXPECT_EQ(answers(L, lua_toboolean), "001111111110");
  EXPECT_EQ(answers(L, [](lua_State* L, int i) -> int { return lua_topointer(L, i) != nullptr; }),
            "000011111110");
  EXPECT_EQ(lua_type(L, -1), LUA_TLIGHTUSERDATA);
  EXPECT_STREQ(lua_typename(L, LUA_TLIGHTUSERDATA), "userdata");
  EXPECT_STREQ(lua_typename(L, LUA_TNONE), "no value");
}

TEST_F(Values, ConvertToNumbers) {
  push("3.0, 3.5, ' 0x10 ', '1e1', '1x', 2^63, true");
  int exact = 0;
  EXPECT_EQ(lua_tointegerx(L, 1, &exact), 3);
  EXPECT_TRUE(exact);
  EXPECT_EQ(lua_tointeger(L, 3), 16);
  EXPECT_EQ(lua_tointeger(L, 4), 10);
  for (const int index : {2, 5, 6, 7, 8}) {
    exact = 1;
    EXPECT_EQ(lua_tointegerx(L, index, &exact), 0);
    EXPECT_FALSE(exact) << index;
  }
  EXPECT_EQ(lua_tonumberx(L, 3, &exact), 16.0);
  EXPECT_TRUE(exact);
  EXPECT_EQ(lua_tonumberx(L, 5, &exact), 0.0);
  EXPECT_FALSE(exact);
  EXPECT_EQ(lua_type(L, 3), LUA_TSTRING);
  lua_settop(L, 0);

  EXPECT_EQ(lua_stringtonumber(L, " 12 "), 5U);
  EXPECT_EQ(lua_stringtonumber(L, "0x.8"), 5U);
  EXPECT_EQ(lua_stringtonumber(L, "inf"), 0U);
  EXPECT_EQ(lua_stringtonumber(L, ""), 0U);
  EXPECT_EQ(stack(), "12 0.5");
}

TEST_F(Values, NumbersBecomeStringsInPlace) {
  lua_pushnumber(L, 2);
  lua_pushboolean(L, 7);
  size_t length = 9;
  EXPECT_STREQ(lua_tolstring(L, 1, &length), "2.0");
  EXPECT_EQ(length, 3U);
  EXPECT_EQ(lua_tolstring(L, 2, &length), nullptr);
  EXPECT_EQ(length, 0U);
  EXPECT_EQ(stack(), "'2.0' true");
}

TEST_F(Values, StringsAreCopiedTerminatedAndNeverMove) {
  char source[] = "a\0bc";
  const char* copy = lua_pushlstring(L, source, 3);
  source[0] = 'x';
  lua_pushstring(L, source);
  source[0] = 'y';  // The same address with other contents, which a cache must notice.
  lua_pushstring(L, source);
  EXPECT_EQ(lua_pushstring(L, nullptr), nullptr);
  EXPECT_STREQ(lua_pushlstring(L, nullptr, 0), "");
  lua_pushnil(L);
  lua_gc(L, LUA_GCCOLLECT);
  EXPECT_EQ(lua_tostring(L, 1), copy);
  EXPECT_EQ(std::memcmp(copy, "a\0b\0", 4), 0);
  lua_remove(L, 1);
  EXPECT_EQ(stack(), "'x' 'y' nil '' nil");
}

const char* push_formatted(lua_State* L, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char* text = lua_pushvfstring(L, format, arguments);
  va_end(arguments);
  return text;
}

TEST_F(Values, FormatsStrings) {
  EXPECT_STREQ(lua_pushfstring(L, "%s %d %I %f %f %c %U %% %s", "a", -1, LUA_MININTEGER, 1.0, 0.25,
                               'c', 0x20ACL, static_cast<const char*>(nullptr)),
               "a -1 -9223372036854775808 1.0 0.25 c \u20AC % (null)");
  EXPECT_STREQ(push_formatted(L, "%p", reinterpret_cast<void*>(0xabc)), "0xabc");
  const std::string piece(5000, 'x');
  EXPECT_EQ(push_formatted(L, "<%s|%s>", piece.c_str(), piece.c_str()),
            "<" + piece + "|" + piece + ">");
  EXPECT_EQ(lua_gettop(L), 3);
  lua_settop(L, 0);
  EXPECT_EQ(run([](lua_State* L) { return lua_pushfstring(L, "%y"), 1; }, "f()"),
            "'invalid option '%y' to 'lua_pushfstring''");
}

TEST_F(Values, DoArithmetic) {
  const char* const expected[] = {"9", "5", "14", "1",  "49.0", "3.5",  "3",
                                  "2", "7", "5",  "28", "1",    "7 -2", "7 -3"};
  for (int operation = LUA_OPADD; operation <= LUA_OPBNOT; ++operation) {
    push("7, 2");
    lua_arith(L, operation);
    EXPECT_EQ(stack(), expected[operation]);
  }
  push("'1', 1, setmetatable({}, { __sub = function(a) return a + 1 end })");
  lua_arith(L, LUA_OPSUB);
  lua_arith(L, LUA_OPADD);
  EXPECT_EQ(stack(), "3");
  EXPECT_EQ(run([](lua_State* L) { return lua_arith(L, LUA_OPMUL), 1; }, "f(1, {})"),
            "'attempt to perform arithmetic on a table value'");
}

TEST_F(Values, Compare) {
  push("1, 1.0, setmetatable({}, { __eq = rawlen, __lt = rawlen, __le = rawequal }), {}");
  EXPECT_TRUE(lua_rawequal(L, 1, 2));
  EXPECT_TRUE(lua_compare(L, 1, 2, LUA_OPLE));
  EXPECT_FALSE(lua_compare(L, 1, 2, LUA_OPLT));
  EXPECT_FALSE(lua_rawequal(L, 3, 4));
  EXPECT_TRUE(lua_compare(L, 3, 4, LUA_OPEQ));
  EXPECT_TRUE(lua_compare(L, -2, -1, LUA_OPLT));
  EXPECT_FALSE(lua_compare(L, 3, 4, LUA_OPLE));
  EXPECT_FALSE(lua_compare(L, 1, 9, LUA_OPLT));
  EXPECT_FALSE(lua_rawequal(L, 8, 9));
  EXPECT_EQ(lua_gettop(L), 4);
}

TEST_F(Values, ConcatenateAndMeasure) {
  lua_concat(L, 0);
  lua_pushinteger(L, 1);
  lua_concat(L, 1);
  push("'a', 1, setmetatable({}, { __concat = function(_, b) return 'T' .. b end }), 2.5, 'z'");
  lua_concat(L, 5);
  EXPECT_EQ(stack(), "'' 1 'a1T2.5z'");

  push("setmetatable({ 1 }, { __len = function() return 5 end }), 'abc', 12");
  lua_len(L, 1);
  lua_len(L, -3);
  EXPECT_EQ(lua_rawlen(L, 1), 1U);
  EXPECT_EQ(lua_rawlen(L, 3), 0U);
  EXPECT_EQ(luaL_len(L, 1), 5);
  EXPECT_EQ(stack(), "table 'abc' 12 5 3");
}

TEST_F(Values, UserdataIsAlignedAndKeepsItsUserValues) {
  for (const size_t size : {0, 1, 24, 1000, 1000000}) {
    void* block = lua_newuserdatauv(L, size, 2);
    std::memset(block, 0xff, size);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(block) % alignof(lua_Number), 0U);
    push("{}, 'beyond'");
    EXPECT_FALSE(lua_setiuservalue(L, 1, 3));
    EXPECT_TRUE(lua_setiuservalue(L, 1, 2));
    lua_gc(L, LUA_GCCOLLECT);
    EXPECT_EQ(lua_touserdata(L, 1), block);
    EXPECT_EQ(lua_topointer(L, 1), block);
    EXPECT_EQ(lua_rawlen(L, 1), size);
    EXPECT_EQ(lua_getiuservalue(L, 1, 0), LUA_TNONE);
    EXPECT_EQ(lua_getiuservalue(L, 1, 1), LUA_TNIL);
    EXPECT_EQ(lua_getiuservalue(L, 1, 2), LUA_TTABLE);
    EXPECT_EQ(lua_getiuservalue(L, 1, 3), LUA_TNONE);
    EXPECT_EQ(stack(), "userdata nil nil table nil");
  }
  EXPECT_EQ(
      run([](lua_State* L) { return lua_newuserdatauv(L, SIZE_MAX, 0), 1; }, "return (pcall(f))"),
      "false");
}

int next_count(lua_State* L) {
  lua_pushinteger(L, lua_tointeger(L, lua_upvalueindex(255)) + 1);
  lua_copy(L, -1, lua_upvalueindex(255));
  lua_pushinteger(L, lua_type(L, lua_upvalueindex(256)));
  return 2;
}

TEST_F(Values, CClosuresKeepUpvalues) {
  luaL_checkstack(L, 255, nullptr);
  for (int i = 1; i <= 255; ++i) lua_pushinteger(L, i);
  lua_pushcclosure(L, next_count, 255);
  EXPECT_EQ(lua_tocfunction(L, 1), next_count);
  lua_setglobal(L, "count");
  EXPECT_EQ(run("count() return count()"), "257 -1");

  // Without upvalues, a C function is just its address.
  lua_pushcfunction(L, next_count);
  lua_pushcfunction(L, next_count);
  EXPECT_TRUE(lua_rawequal(L, 1, 2));
}

TEST_F(Values, BuiltinsAreOrdinaryCFunctions) {
  for (const char* call : {"type, 1", "select, '#'", "math.floor, 1.5", "pcall, type, 1",
                           "next, {}", "coroutine.resume, coroutine.create(type), 1"}) {
    const std::string expected = run(std::string("return select(2, pcall(") + call + "))");
    push(call);
    const lua_CFunction function = lua_tocfunction(L, 1);
    ASSERT_NE(function, nullptr) << call;
    lua_pushcfunction(L, function);
    lua_replace(L, 1);
    lua_call(L, lua_gettop(L) - 1, LUA_MULTRET);
    EXPECT_EQ(stack(), expected);
  }
}

}  // namespace
}  // namespace perilune::testing
