#include <cerrno>
#include <cstdio>
#include <cstring>
#include <set>

#include "tests/vm/capi/state_fixture.h"

namespace perilune::testing {
namespace {

using Auxiliary = StateFixture;

int check_required(lua_State* L) {
  size_t length = 0;
  luaL_checkinteger(L, 1);
  luaL_checknumber(L, 2);
  luaL_checklstring(L, 3, &length);
  luaL_checktype(L, 4, LUA_TTABLE);
  luaL_checkany(L, 5);
  luaL_argcheck(L, length == 2, 3, "two bytes expected");
  if (!lua_isnil(L, 5)) luaL_typeerror(L, 5, "nothing");
  return 0;
}

TEST_F(Auxiliary, ChecksArguments) {
  EXPECT_EQ(run(check_required, "f('1', 2, 34, {}, nil)"), "");
  for (const auto& [arguments, problem] : {
           std::pair{"1.5", "#1 to 'f' (number has no integer representation)"},
           {"1, 'x'", "#2 to 'f' (number expected, got string)"},
           {"1, 2", "#3 to 'f' (string expected, got no value)"},
           {"1, 2, 34, io.stdout", "#4 to 'f' (table expected, got FILE*)"},
           {"1, 2, 34, {}", "#5 to 'f' (value expected)"},
           {"1, 2, 3, {}, nil", "#3 to 'f' (two bytes expected)"},
           {"1, 2, 34, {}, 5", "#5 to 'f' (nothing expected, got number)"},
       }) {
    EXPECT_EQ(run(std::string("f(") + arguments + ")"),
              std::string("'test:1: bad argument ") + problem + "'");
  }
}

int read_optional(lua_State* L) {
  static constexpr const char* kOptions[] = {"on", "off", nullptr};
  lua_settop(L, 4);
  size_t length = 0;
  lua_pushinteger(L, luaL_optinteger(L, 1, 10));
  lua_pushnumber(L, luaL_optnumber(L, 2, 0.5));
  lua_pushstring(L, luaL_optlstring(L, 3, "default", &length));
  lua_pushinteger(L, static_cast<lua_Integer>(length));
  lua_pushinteger(L, luaL_checkoption(L, 4, "off", kOptions));
  return 5;
}

TEST_F(Auxiliary, FillsInOptionalArguments) {
  EXPECT_EQ(run(read_optional, "return f()"), "10 0.5 'default' 7 1");
  EXPECT_EQ(run("return f(1, 2, 3, 'on')"), "1 2.0 '3' 1 0");
  EXPECT_EQ(run("f(1, 2, 3, 'up')"), "'test:1: bad argument #4 to 'f' (invalid option 'up')'");
  EXPECT_EQ(run("f(false)"), "'test:1: bad argument #1 to 'f' (number expected, got boolean)'");
}

TEST_F(Auxiliary, ErrorsCarryThePosition) {
  EXPECT_EQ(run([](lua_State* L) { return luaL_error(L, "%d left", 3); }, "\nf()"),
            "'test:2: 3 left'");
  EXPECT_EQ(
      run([](lua_State* L) { return luaL_where(L, 0), luaL_where(L, 1), luaL_where(L, 9), 3; },
          "return f()"),
      "'' 'test:1: ' ''");
  luaL_checkversion(L);
  EXPECT_EQ(run([](lua_State* L) { return luaL_checkversion_(L, 503, LUAL_NUMSIZES), 0; },
                "return (select(2, pcall(f)):match('version mismatch'))"),
            "'version mismatch'");
}

TEST_F(Auxiliary, NamedMetatablesTypeUserdata) {
  EXPECT_TRUE(luaL_newmetatable(L, "Point"));
  EXPECT_FALSE(luaL_newmetatable(L, "Point"));
  EXPECT_TRUE(lua_rawequal(L, 1, 2));
  lua_settop(L, 0);
  void* point = lua_newuserdata(L, 8);
  luaL_setmetatable(L, "Point");
  EXPECT_EQ(luaL_checkudata(L, -1, "Point"), point);
  EXPECT_EQ(luaL_testudata(L, -1, "Line"), nullptr);
  EXPECT_EQ(luaL_getmetafield(L, 1, "__absent"), LUA_TNIL);
  EXPECT_EQ(luaL_getmetafield(L, 1, "__name"), LUA_TSTRING);
  EXPECT_EQ(stack(), "userdata 'Point'");
  EXPECT_EQ(run([](lua_State* L) { return luaL_checkudata(L, 1, "Point"), 0; }, "f(io.stdin)"),
            "'test:1: bad argument #1 to 'f' (Point expected, got FILE*)'");
}

TEST_F(Auxiliary, ConvertsAnyValueToText) {
  push("setmetatable({}, { __tostring = type }), setmetatable({}, { __name = 'Named' }), 1.0");
  EXPECT_EQ(std::string(luaL_tolstring(L, -2, nullptr)).substr(0, 9), "Named: 0x");
  lua_pop(L, 1);
  EXPECT_FALSE(luaL_callmeta(L, 2, "__tostring"));
  EXPECT_TRUE(luaL_callmeta(L, -3, "__tostring"));
  luaL_tolstring(L, 1, nullptr);
  luaL_tolstring(L, 3, nullptr);
  EXPECT_EQ(stack(), "table table 1.0 'table' 'table' '1.0'");
}

TEST_F(Auxiliary, ReferencesAreUniqueAndReused) {
  lua_pushnil(L);
  EXPECT_EQ(luaL_ref(L, LUA_REGISTRYINDEX), LUA_REFNIL);
  luaL_unref(L, LUA_REGISTRYINDEX, LUA_REFNIL);
  luaL_unref(L, LUA_REGISTRYINDEX, LUA_NOREF);
  std::set<int> references;
  for (int round = 0; round < 3; ++round) {
    for (int i = 0; i < 20; ++i) {
      lua_pushinteger(L, i);
      const int reference = luaL_ref(L, LUA_REGISTRYINDEX);
      EXPECT_GT(reference, LUA_RIDX_LAST);
      lua_rawgeti(L, LUA_REGISTRYINDEX, reference);
      EXPECT_EQ(stack(), std::to_string(i));
      references.insert(reference);
    }
    EXPECT_EQ(references.size(), 20U);
    for (const int reference : references) luaL_unref(L, LUA_REGISTRYINDEX, reference);
  }
}

TEST_F(Auxiliary, BuffersOutgrowTheirFirstBlock) {
  lua_pushstring(L, "below");
  luaL_Buffer buffer;
  luaL_buffinit(L, &buffer);
  std::string expected;
  for (int i = 0; i < 500; ++i) {
    luaL_addchar(&buffer, '<');
    lua_pushinteger(L, i);
    luaL_addvalue(&buffer);
    luaL_addlstring(&buffer, "abc", 2);
    luaL_addstring(&buffer, "de");
    luaL_buffsub(&buffer, 1);
    std::memcpy(luaL_prepbuffsize(&buffer, 3000), "fg", 2);
    luaL_addsize(&buffer, 2);
    luaL_addgsub(&buffer, "1.1", ".", "::");
    if (i % 100 == 0) lua_gc(L, LUA_GCCOLLECT);
    expected += "<" + std::to_string(i) + "abdfg1::1";
  }
  EXPECT_EQ(luaL_bufflen(&buffer), expected.size());
  luaL_pushresult(&buffer);
  std::memset(luaL_buffinitsize(L, &buffer, 5000), 'x', 5000);
  luaL_pushresultsize(&buffer, 2);
  EXPECT_STREQ(luaL_gsub(L, "aaa", "aa", "b"), "ba");
  EXPECT_EQ(stack(), "'below' '" + expected + "' 'xx' 'ba'");
}

int open_counted_module(lua_State* L) {
  static constexpr luaL_Reg kFunctions[] = {
      {"name", [](lua_State* L) { return lua_pushvalue(L, lua_upvalueindex(1)), 1; }},
      {"placeholder", nullptr},
      {}};
  lua_newtable(L);
  lua_pushvalue(L, 1);
  luaL_setfuncs(L, kFunctions, 1);
  return 1;
}

TEST_F(Auxiliary, RegistersModulesOnce) {
  luaL_requiref(L, "module", open_counted_module, 0);
  luaL_requiref(L, "module", open_counted_module, 1);
  EXPECT_TRUE(lua_rawequal(L, 1, 2));
  EXPECT_FALSE(luaL_getsubtable(L, -1, "child"));
  EXPECT_TRUE(luaL_getsubtable(L, 1, "child"));
  EXPECT_TRUE(lua_rawequal(L, 3, 4));
  lua_settop(L, 0);
  EXPECT_EQ(run("return module.name(), module.placeholder, require 'module' == module"),
            "'module' false true");
}

TEST_F(Auxiliary, DescribesSystemResults) {
  EXPECT_EQ(luaL_fileresult(L, 1, "name"), 1);
  errno = ENOENT;
  EXPECT_EQ(luaL_fileresult(L, 0, "name"), 3);
  EXPECT_EQ(stack(), "true nil 'name: No such file or directory' 2");
  for (const int status : {0, 3 << 8, 9}) {
    errno = 0;
    EXPECT_EQ(luaL_execresult(L, status), 3);
  }
  EXPECT_EQ(stack(), "true 'exit' 0 nil 'exit' 3 nil 'signal' 9");
}

TEST_F(Auxiliary, LoadsFiles) {
  const std::string path = run(R"(
    local path = os.tmpname()
    io.open(path, "w"):write("\xEF\xBB\xBF#!shebang\r\nreturn debug.getinfo(1).currentline"):close()
    return path)");
  const std::string name = path.substr(1, path.size() - 2);
  EXPECT_FALSE(luaL_dofile(L, name.c_str()));
  EXPECT_EQ(stack(), "2");
  EXPECT_EQ(luaL_loadfilex(L, name.c_str(), "b"), LUA_ERRSYNTAX);
  lua_settop(L, 0);
  std::remove(name.c_str());
  EXPECT_EQ(luaL_loadfile(L, name.c_str()), LUA_ERRFILE);
  EXPECT_EQ(stack(), "'cannot open " + name + ": No such file or directory'");
}

int open_own_stream(lua_State* L) {
  auto* stream = static_cast<luaL_Stream*>(lua_newuserdatauv(L, sizeof(luaL_Stream), 0));
  stream->f = std::tmpfile();
  stream->closef = [](lua_State* L) {
    std::fclose(static_cast<luaL_Stream*>(lua_touserdata(L, 1))->f);
    lua_pushstring(L, "closed by the module");
    return 1;
  };
  luaL_setmetatable(L, LUA_FILEHANDLE);
  return 1;
}

TEST_F(Auxiliary, ModulesMakeTheirOwnFiles) {
  EXPECT_EQ(run(open_own_stream,
                "local file = f() file:write('text'):seek('set') "
                "return file:read('a'), file:close(), io.type(file)"),
            "'text' 'closed by the module' 'closed file'");
}

}  // namespace
}  // namespace perilune::testing
