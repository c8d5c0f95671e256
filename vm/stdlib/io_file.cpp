#include "vm/stdlib/io_file.h"

#include <cctype>
#include <cerrno>
#include <cstring>
#include <utility>

#include "vm/auxlib/stack_access.h"
#include "vm/auxlib/userdata_type.h"
#include "vm/stdlib/gathered_write.h"
#include "vm/stdlib/io_reading.h"
#include "vm/stdlib/module_table.h"

namespace perilune {
namespace {

// The handle is the first argument, where its closing function expects it.
int close_stream(lua_State* L, luaL_Stream& stream) {
  return std::exchange(stream.closef, nullptr)(L);
}

// Unlike `tostring`, `write` doesn't mark a whole float with ".0".
std::optional<std::string_view> text_to_write(const Value& value, char* digits) {
  std::optional<std::string_view> text = text_of(value, digits);
  if (value.is_float() && text->size() > 2 && text->back() == '0' &&
      std::ispunct(static_cast<unsigned char>(text->end()[-2])) != 0) {
    text->remove_suffix(2);
  }
  return text;
}

// A line iterator is a call of `read` that is made again and again: its upvalues are the arguments,
// a handle and then formats, and they replace whatever the loop passes.
template <AtEndOfFile kAtEnd>
int read_again(lua_State* L) {
  Thread& thread = Thread::of(L);
  const std::span<Value> arguments = thread.frame->function().native_closure()->upvalues();
  const auto count = static_cast<int>(arguments.size());
  thread.top = thread.frame->base;
  reserve_results(L, count, "too many arguments");
  for (const Value& argument : arguments) thread.push(argument);

  auto& stream = *static_cast<luaL_Stream*>(arguments[0].userdata()->memory());
  if (stream.closef == nullptr) library_error(L, "file is already closed");
  const Reading reading = read_formats(L, stream.f, 2, count - 1);
  // A loop would take a failure for the end of the file.
  if (reading.failed) library_error(L, "%s", std::strerror(errno));
  if (!thread.top[-reading.values].is_nil()) return reading.values;
  if (kAtEnd == AtEndOfFile::Close && stream.closef != nullptr) {
    thread.top = thread.frame->base + 1;
    close_stream(L, stream);
  }
  return 0;
}

int file_flush(lua_State* L) {
  return luaL_fileresult(L, std::fflush(open_file_argument(L, 1)) == 0, nullptr);
}

int file_lines(lua_State* L) {
  open_file_argument(L, 1);
  return push_line_iterator(L, AtEndOfFile::StayOpen);
}

int file_read(lua_State* L) {
  return push_read_results(L, open_file_argument(L, 1), 2, argument_count(L) - 1);
}

int file_seek(lua_State* L) {
  static constexpr const char* kNames[] = {"set", "cur", "end", nullptr};
  static constexpr int kOrigins[] = {SEEK_SET, SEEK_CUR, SEEK_END};
  std::FILE* file = open_file_argument(L, 1);
  const int origin = kOrigins[luaL_checkoption(L, 2, "cur", kNames)];
  if (fseeko(file, integer_argument(L, 3, 0), origin) != 0) return luaL_fileresult(L, 0, nullptr);
  return push_integer(L, ftello(file));
}

int file_setvbuf(lua_State* L) {
  static constexpr const char* kNames[] = {"no", "full", "line", nullptr};
  static constexpr int kModes[] = {_IONBF, _IOFBF, _IOLBF};
  std::FILE* file = open_file_argument(L, 1);
  const int mode = kModes[luaL_checkoption(L, 2, nullptr, kNames)];
  const auto size = static_cast<std::size_t>(integer_argument(L, 3, BUFSIZ));
  errno = 0;
  return luaL_fileresult(L, std::setvbuf(file, nullptr, mode, size) == 0, nullptr);
}

int file_write(lua_State* L) {
  std::FILE* file = open_file_argument(L, 1);
  const int last = argument_count(L);
  push_value(L, stack_slot(L, 1));
  return write_arguments(L, file, 2, last);
}

int file_release(lua_State* L) {
  luaL_Stream& stream = stream_argument(L, 1);
  if (stream.closef != nullptr && stream.f != nullptr) close_stream(L, stream);
  return 0;
}

int file_tostring(lua_State* L) {
  const luaL_Stream& stream = stream_argument(L, 1);
  lua_pushfstring(L, stream.closef != nullptr ? "file (%p)" : "file (closed)", stream.f);
  return 1;
}

constexpr luaL_Reg kFileMethods[] = {
    {"close", file_close}, {"flush", file_flush},     {"lines", file_lines}, {"read", file_read},
    {"seek", file_seek},   {"setvbuf", file_setvbuf}, {"write", file_write},
};

constexpr luaL_Reg kFileMetamethods[] = {
    {"__gc", file_release}, {"__close", file_release}, {"__tostring", file_tostring}};

}  // namespace

void register_file_type(lua_State* L) {
  luaL_newmetatable(L, LUA_FILEHANDLE);
  set_functions(L, kFileMetamethods);
  push_module(L, kFileMethods);
  lua_setfield(L, -2, "__index");
  lua_pop(L, 1);
}

luaL_Stream& push_closed_file(lua_State* L) {
  auto& stream = *static_cast<luaL_Stream*>(lua_newuserdatauv(L, sizeof(luaL_Stream), 0));
  stream = {};
  luaL_setmetatable(L, LUA_FILEHANDLE);
  return stream;
}

luaL_Stream& stream_argument(lua_State* L, int argument) {
  const Value& handle = argument_at(L, argument);
  return *static_cast<luaL_Stream*>(is_named_userdata(vm_of(L), handle, LUA_FILEHANDLE)
                                        ? handle.userdata()->memory()
                                        : luaL_checkudata(L, argument, LUA_FILEHANDLE));
}

std::FILE* open_file_argument(lua_State* L, int argument) {
  const luaL_Stream& stream = stream_argument(L, argument);
  if (stream.closef == nullptr) library_error(L, "attempt to use a closed file");
  return stream.f;
}

int file_close(lua_State* L) {
  open_file_argument(L, 1);
  return close_stream(L, stream_argument(L, 1));
}

int write_arguments(lua_State* L, std::FILE* file, int first, int last) {
  GatheredWrite out(file);
  for (int argument = first; argument <= last; ++argument) {
    char digits[kMaxNumberText];
    const std::optional<std::string_view> text = text_to_write(stack_slot(L, argument), digits);
    if (!text) {
      out.flush();
      argument_type_error(L, argument, "string");
    }
    out.add(*text);
  }
  return out.flush() ? 1 : luaL_fileresult(L, 0, nullptr);
}

int push_line_iterator(lua_State* L, AtEndOfFile at_end) {
  constexpr int kMostArguments = 251;  // stock Lua's limit, which a closure's is not far beyond
  const int count = argument_count(L);
  require_argument(L, count <= kMostArguments, kMostArguments + 1, "too many arguments");
  lua_pushcclosure(L,
                   at_end == AtEndOfFile::Close ? read_again<AtEndOfFile::Close>
                                                : read_again<AtEndOfFile::StayOpen>,
                   count);
  return 1;
}

}  // namespace perilune
