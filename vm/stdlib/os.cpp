// The os library, apart from dates.

#include <unistd.h>

#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "vm/auxlib/stack_access.h"
#include "vm/stdlib/module_table.h"
#include "vm/stdlib/os_dates.h"
#include "vm/stdlib/process_status.h"

namespace perilune {
namespace {

int os_clock(lua_State* L) {
  return push_number(L, static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
}

int os_execute(lua_State* L) {
  const char* command = luaL_optstring(L, 1, nullptr);
  const int status = std::system(command);
  return command != nullptr ? push_process_status(L, status) : push_boolean(L, status != 0);
}

int os_exit(lua_State* L) {
  int status = is_true(L, 1) ? EXIT_SUCCESS : EXIT_FAILURE;
  if (!lua_isboolean(L, 1)) status = static_cast<int>(integer_argument(L, 1, EXIT_SUCCESS));
  if (is_true(L, 2)) lua_close(L);
  std::exit(status);
}

int os_getenv(lua_State* L) {
  lua_pushstring(L, std::getenv(luaL_checkstring(L, 1)));
  return 1;
}

int os_remove(lua_State* L) {
  const char* path = luaL_checkstring(L, 1);
  return luaL_fileresult(L, std::remove(path) == 0, path);
}

int os_rename(lua_State* L) {
  const char* from = luaL_checkstring(L, 1);
  const char* to = luaL_checkstring(L, 2);
  return luaL_fileresult(L, std::rename(from, to) == 0, nullptr);
}

int os_setlocale(lua_State* L) {
  static constexpr const char* kNames[] = {"all",     "collate", "ctype", "monetary",
                                           "numeric", "time",    nullptr};
  static constexpr int kCategories[] = {LC_ALL,      LC_COLLATE, LC_CTYPE,
                                        LC_MONETARY, LC_NUMERIC, LC_TIME};
  const char* locale = luaL_optstring(L, 1, nullptr);
  lua_pushstring(L, std::setlocale(kCategories[luaL_checkoption(L, 2, "all", kNames)], locale));
  return 1;
}

int os_tmpname(lua_State* L) {
  char path[] = "/tmp/lua_XXXXXX";
  const int descriptor = mkstemp(path);
  if (descriptor < 0) library_error(L, "unable to generate a unique filename");
  close(descriptor);
  return push_string(L, path);
}

constexpr luaL_Reg kOsFunctions[] = {
    {"clock", os_clock},     {"date", os_date},       {"difftime", os_difftime},
    {"execute", os_execute}, {"exit", os_exit},       {"getenv", os_getenv},
    {"remove", os_remove},   {"rename", os_rename},   {"setlocale", os_setlocale},
    {"time", os_time},       {"tmpname", os_tmpname},
};

}  // namespace
}  // namespace perilune

int luaopen_os(lua_State* L) { return perilune::push_module(L, perilune::kOsFunctions); }
