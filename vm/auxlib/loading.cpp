// Loading chunks from memory and from files.

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <string_view>
#include <utility>

#include "vm/abi/lua_abi.h"

namespace perilune {
namespace {

const char* read_whole_text(lua_State* /*L*/, void* data, size_t* size) {
  const std::string_view text = std::exchange(*static_cast<std::string_view*>(data), {});
  *size = text.size();
  return text.data();
}

// Reads a script, less a byte-order mark and a first line that starts with '#'.
class ScriptReader {
 public:
  explicit ScriptReader(std::FILE* file) : file_(file) {
    refill();
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    if (unread_.starts_with(kByteOrderMark)) unread_.remove_prefix(kByteOrderMark.size());
    if (unread_.starts_with('#')) skip_first_line();
  }

  static const char* read(lua_State* /*L*/, void* data, size_t* size) {
    auto& reader = *static_cast<ScriptReader*>(data);
    if (std::exchange(reader.owes_newline_, false)) {
      *size = 1;
      return "\n";
    }
    if (reader.unread_.empty()) reader.refill();
    return read_whole_text(nullptr, &reader.unread_, size);
  }

  // The errno of a failed read, or 0.
  int failure() const { return failure_; }

 private:
  void refill() {
    // A terminal would wait for more input after its end of file.
    const std::size_t count = std::feof(file_) != 0 ? 0 : std::fread(block_, 1, BUFSIZ, file_);
    if (std::ferror(file_) != 0 && failure_ == 0) failure_ = errno;
    unread_ = {block_, count};
  }

  void skip_first_line() {
    while (!unread_.empty() && unread_.find('\n') == std::string_view::npos) refill();
    unread_.remove_prefix(unread_.empty() ? 0 : unread_.find('\n') + 1);
    if (unread_.empty()) refill();
    // Source code keeps its line numbers; a binary chunk must start with its signature.
    owes_newline_ = !unread_.starts_with(LUA_SIGNATURE[0]);
  }

  std::FILE* file_;
  std::string_view unread_;
  bool owes_newline_ = false;
  int failure_ = 0;
  char block_[BUFSIZ];
};

// Replaces the chunk's name, and all above it, with a message.
int report_file_failure(lua_State* L, int name_index, const char* action, int code) {
  lua_settop(L, name_index);
  lua_pushfstring(L, "cannot %s %s: %s", action, lua_tostring(L, name_index) + 1,
                  std::strerror(code));
  lua_replace(L, name_index);
  return LUA_ERRFILE;
}

}  // namespace
}  // namespace perilune

int luaL_loadfilex(lua_State* L, const char* filename, const char* mode) {
  const bool from_stdin = filename == nullptr;
  const char* name = lua_pushfstring(L, from_stdin ? "=stdin" : "@%s", filename);
  const int name_index = lua_gettop(L);
  std::FILE* file = from_stdin ? stdin : std::fopen(filename, "r");
  if (file == nullptr) return perilune::report_file_failure(L, name_index, "open", errno);
  perilune::ScriptReader reader(file);
  const int status = lua_load(L, perilune::ScriptReader::read, &reader, name, mode);
  if (!from_stdin) std::fclose(file);
  if (reader.failure() != 0) {
    return perilune::report_file_failure(L, name_index, "read", reader.failure());
  }
  lua_replace(L, name_index);
  return status;
}

int luaL_loadbufferx(lua_State* L, const char* buff, size_t sz, const char* name,
                     const char* mode) {
  std::string_view text(buff, sz);
  return lua_load(L, perilune::read_whole_text, &text, name, mode);
}

int luaL_loadstring(lua_State* L, const char* s) {
  return luaL_loadbufferx(L, s, std::strlen(s), s, nullptr);
}
