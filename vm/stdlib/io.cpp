// The io library: opening files, and the default input and output.

#include <cerrno>
#include <cstring>

#include "vm/auxlib/stack_access.h"
#include "vm/stdlib/io_file.h"
#include "vm/stdlib/io_reading.h"
#include "vm/stdlib/module_table.h"
#include "vm/stdlib/process_status.h"

namespace perilune {
namespace {

struct DefaultFile {
  const char* registry_key;  // hosts redirect input and output through it
  const char* role;
  const char* mode;
};
constexpr DefaultFile kDefaultInput = {"_IO_input", "input", "r"};
constexpr DefaultFile kDefaultOutput = {"_IO_output", "output", "w"};

int close_ordinary_file(lua_State* L) {
  return luaL_fileresult(L, std::fclose(stream_argument(L, 1).f) == 0, nullptr);
}

int close_process(lua_State* L) { return push_process_status(L, pclose(stream_argument(L, 1).f)); }

int refuse_to_close(lua_State* L) {
  stream_argument(L, 1).closef = refuse_to_close;
  push_nil(L);
  return 1 + push_string(L, "cannot close standard file");
}

// Gives `file`, which was just opened or is null, to the handle on top of the stack.
int adopt_file(lua_State* L, luaL_Stream& handle, luaL_Stream opened, const char* name) {
  if (opened.f == nullptr) return luaL_fileresult(L, 0, name);
  handle = opened;
  return 1;
}

void push_file_or_raise(lua_State* L, const char* path, const char* mode) {
  luaL_Stream& handle = push_closed_file(L);
  handle.f = std::fopen(path, mode);
  if (handle.f == nullptr)
    library_error(L, "cannot open file '%s' (%s)", path, std::strerror(errno));
  handle.closef = close_ordinary_file;
}

std::FILE* push_default_file(lua_State* L, const DefaultFile& which) {
  lua_getfield(L, LUA_REGISTRYINDEX, which.registry_key);
  const auto* stream = static_cast<luaL_Stream*>(lua_touserdata(L, -1));
  if (stream == nullptr || stream->closef == nullptr) {
    library_error(L, "default %s file is closed", which.role);
  }
  return stream->f;
}

// Makes the first argument an open handle: a path is opened, and its handle takes its place.
void open_first_argument(lua_State* L, const char* mode) {
  push_file_or_raise(L, string_argument(L, 1).data(), mode);
  stack_slot(L, 1) = *--Thread::of(L).top;
}

int choose_default_file(lua_State* L, const DefaultFile& which) {
  const Value& choice = argument_at(L, 1);
  if (!choice.is_nil()) {
    if (choice.is_string() || choice.is_number()) open_first_argument(L, which.mode);
    open_file_argument(L, 1);
    push_value(L, stack_slot(L, 1));
    lua_setfield(L, LUA_REGISTRYINDEX, which.registry_key);
  }
  lua_getfield(L, LUA_REGISTRYINDEX, which.registry_key);
  return 1;
}

bool is_file_mode(const char* mode) {
  if (*mode != 'r' && *mode != 'w' && *mode != 'a') return false;
  const char* rest = mode + (mode[1] == '+' ? 2 : 1);
  return rest[std::strspn(rest, "b")] == '\0';
}

int io_open(lua_State* L) {
  const char* path = luaL_checkstring(L, 1);
  const char* mode = luaL_optstring(L, 2, "r");
  require_argument(L, is_file_mode(mode), 2, "invalid mode");
  luaL_Stream& handle = push_closed_file(L);
  return adopt_file(L, handle, {std::fopen(path, mode), close_ordinary_file}, path);
}

int io_popen(lua_State* L) {
  const char* command = luaL_checkstring(L, 1);
  const std::string_view mode = luaL_optstring(L, 2, "r");
  require_argument(L, mode == "r" || mode == "w", 2, "invalid mode");
  luaL_Stream& handle = push_closed_file(L);
  std::fflush(nullptr);  // what was written so far comes before the child's output
  return adopt_file(L, handle, {popen(command, mode.data()), close_process}, command);
}

int io_tmpfile(lua_State* L) {
  luaL_Stream& handle = push_closed_file(L);
  return adopt_file(L, handle, {std::tmpfile(), close_ordinary_file}, nullptr);
}

int io_close(lua_State* L) {
  if (argument_count(L) == 0) lua_getfield(L, LUA_REGISTRYINDEX, kDefaultOutput.registry_key);
  return file_close(L);
}

int io_flush(lua_State* L) {
  return luaL_fileresult(L, std::fflush(push_default_file(L, kDefaultOutput)) == 0, nullptr);
}

int io_input(lua_State* L) { return choose_default_file(L, kDefaultInput); }
int io_output(lua_State* L) { return choose_default_file(L, kDefaultOutput); }

int lines_of_default_input(lua_State* L) {
  lua_getfield(L, LUA_REGISTRYINDEX, kDefaultInput.registry_key);
  if (argument_count(L) > 1) stack_slot(L, 1) = *--Thread::of(L).top;  // over the nil path
  open_file_argument(L, 1);
  return push_line_iterator(L, AtEndOfFile::StayOpen);
}

int io_lines(lua_State* L) {
  if (is_omitted(L, 1)) return lines_of_default_input(L);
  open_first_argument(L, "r");
  const Value handle = stack_slot(L, 1);  // the iterator keeps it alive
  push_line_iterator(L, AtEndOfFile::Close);
  // The handle is the loop's closing value, so that a `break` closes the file too.
  for (const Value& value : {kNil, kNil, handle}) push_value(L, value);
  return 4;
}

int io_read(lua_State* L) {
  const int formats = argument_count(L);
  return push_read_results(L, push_default_file(L, kDefaultInput), 1, formats);
}

int io_write(lua_State* L) {
  const int last = argument_count(L);
  return write_arguments(L, push_default_file(L, kDefaultOutput), 1, last);
}

int io_type(lua_State* L) {
  luaL_checkany(L, 1);
  const auto* stream = static_cast<luaL_Stream*>(luaL_testudata(L, 1, LUA_FILEHANDLE));
  if (stream == nullptr) return push_nil(L);
  return push_string(L, stream->closef != nullptr ? "file" : "closed file");
}

void add_standard_file(lua_State* L, const char* name, std::FILE* file, const DefaultFile* role) {
  push_closed_file(L) = {file, refuse_to_close};
  if (role != nullptr) {
    lua_pushvalue(L, -1);
    lua_setfield(L, LUA_REGISTRYINDEX, role->registry_key);
  }
  lua_setfield(L, -2, name);
}

constexpr luaL_Reg kIoFunctions[] = {
    {"close", io_close},     {"flush", io_flush},   {"input", io_input}, {"lines", io_lines},
    {"open", io_open},       {"output", io_output}, {"popen", io_popen}, {"read", io_read},
    {"tmpfile", io_tmpfile}, {"type", io_type},     {"write", io_write},
};

}  // namespace
}  // namespace perilune

int luaopen_io(lua_State* L) {
  using namespace perilune;
  register_file_type(L);
  push_module(L, kIoFunctions);
  add_standard_file(L, "stdin", stdin, &kDefaultInput);
  add_standard_file(L, "stdout", stdout, &kDefaultOutput);
  add_standard_file(L, "stderr", stderr, nullptr);
  return 1;
}
