#include "tools/perilune/interactive.h"

#include <cstdio>
#include <optional>
#include <string_view>

#include "tools/perilune/chunk_runner.h"

namespace perilune {
namespace {

// The first stack slot has the text entered so far.
constexpr int kEntry = 1;

const char* read_after_prompt(lua_State* L, LineEditor& editor, const char* variable,
                              const char* standard) {
  const int top = lua_gettop(L);
  const bool customised = lua_getglobal(L, variable) != LUA_TNIL;
  const char* line = editor.read(customised ? luaL_tolstring(L, -1, nullptr) : standard);
  lua_settop(L, top);
  return line;
}

// Pushes the chunk or a message.
int compile_entry(lua_State* L, const char* format) {
  lua_settop(L, kEntry);
  const char* code = lua_pushfstring(L, format, lua_tostring(L, kEntry));
  return luaL_loadbuffer(L, code, lua_rawlen(L, -1), "=stdin");
}

bool is_incomplete(lua_State* L, int status) {
  return status == LUA_ERRSYNTAX && std::string_view(lua_tostring(L, -1)).ends_with("<eof>");
}

// Leaves only the chunk or a message on the stack. Gives nothing at the end of input.
std::optional<int> read_chunk(lua_State* L, LineEditor& editor) {
  lua_settop(L, 0);
  const char* line = read_after_prompt(L, editor, "_PROMPT", "> ");
  if (line == nullptr) return std::nullopt;
  // "=x" is how Lua 5.2 asked for a value.
  lua_pushfstring(L, line[0] == '=' ? "return %s" : "%s", line[0] == '=' ? line + 1 : line);
  int status = compile_entry(L, "return %s;");
  if (status != LUA_OK) status = compile_entry(L, "%s");
  while (is_incomplete(L, status)) {
    line = read_after_prompt(L, editor, "_PROMPT2", ">> ");
    if (line == nullptr) break;
    lua_pushfstring(L, "%s\n%s", lua_tostring(L, kEntry), line);
    lua_replace(L, kEntry);
    status = compile_entry(L, "%s");
  }
  editor.remember(lua_tostring(L, kEntry));
  lua_replace(L, 1);
  lua_settop(L, 1);
  return status;
}

void print_results(lua_State* L) {
  const int count = lua_gettop(L);
  if (count == 0) return;
  luaL_checkstack(L, LUA_MINSTACK, "too many results to print");
  lua_getglobal(L, "print");
  lua_insert(L, 1);
  if (lua_pcall(L, count, 0, 0) != LUA_OK) {
    print_error(nullptr, lua_pushfstring(L, "error calling 'print' (%s)", lua_tostring(L, -1)));
  }
}

}  // namespace

void run_interactively(lua_State* L, LineEditor& editor) {
  while (const std::optional<int> compiled = read_chunk(L, editor)) {
    const int status = *compiled == LUA_OK ? call_interruptibly(L, 0, LUA_MULTRET) : *compiled;
    if (report_status(L, status, nullptr)) print_results(L);
  }
  std::puts("");
  std::fflush(stdout);
}

}  // namespace perilune
