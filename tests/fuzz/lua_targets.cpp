#include <cstdlib>
#include <string>

#include "tests/fuzz/targets.h"
#include "vm/abi/lua_abi.h"
#include "vm/chunk/chunk_format.h"
#include "vm/chunk/chunk_layout.h"
#include "vm/compiler/compiler.h"

namespace perilune::fuzz {
namespace {

// A state with bounded memory, whose libraries cannot reach outside it.
class Sandbox {
 public:
  Sandbox() : state_(lua_newstate(allocate, this)) {
    for (const auto& [name, open] : {luaL_Reg{"_G", luaopen_base},
                                     {"coroutine", luaopen_coroutine},
                                     {"math", luaopen_math},
                                     {"string", luaopen_string},
                                     {"table", luaopen_table},
                                     {"utf8", luaopen_utf8}}) {
      luaL_requiref(state_, name, open, 1);
    }
    for (const char* name : {"dofile", "loadfile", "load", "print"}) {
      lua_pushnil(state_);
      lua_setglobal(state_, name);
    }
    lua_settop(state_, 0);
  }
  Sandbox(const Sandbox&) = delete;
  ~Sandbox() {
    lua_close(state_);
    require(bytes_ == 0, "the state leaked");
  }

  lua_State* state() const { return state_; }

  int instructions_left = 20'000;

 private:
  static constexpr std::size_t kMostBytes = 4 << 20;

  static void* allocate(void* data, void* block, std::size_t old_size, std::size_t size) {
    std::size_t& bytes = static_cast<Sandbox*>(data)->bytes_;
    if (block == nullptr) old_size = 0;
    if (size > old_size && size - old_size > kMostBytes - bytes) return nullptr;
    bytes += size - old_size;
    if (size != 0) return std::realloc(block, size);
    std::free(block);
    return nullptr;
  }

  std::size_t bytes_ = 0;
  lua_State* state_;
};

void spend_instruction(lua_State* L, lua_Debug*) {
  void* sandbox = nullptr;
  lua_getallocf(L, &sandbox);
  if (--static_cast<Sandbox*>(sandbox)->instructions_left < 0) luaL_error(L, "too long");
}

// Returns whether the program ended by itself.
bool execute(std::string_view chunk, bool counted) {
  Sandbox sandbox;
  lua_State* L = sandbox.state();
  if (counted) lua_sethook(L, spend_instruction, LUA_MASKCOUNT, 1);
  const int status = luaL_loadbuffer(L, chunk.data(), chunk.size(), "=input");
  require(status != LUA_ERRSYNTAX, status == LUA_OK ? "" : lua_tostring(L, -1));
  if (status == LUA_OK) lua_pcall(L, 0, 0, 0);
  return sandbox.instructions_left >= 0;
}

// Runs `checker`, which fails only if the library is wrong, with the input's first three lines.
void check_with(const char* checker, std::string_view input, std::size_t longest_line) {
  Sandbox sandbox;
  lua_State* L = sandbox.state();
  require(luaL_loadstring(L, checker) == LUA_OK);
  for (int line = 0; line < 3; ++line) {
    const std::size_t end = std::min(input.find('\n'), input.size());
    lua_pushlstring(L, input.data(), std::min(end, longest_line));
    input.remove_prefix(std::min(end + 1, input.size()));
  }
  const int status = lua_pcall(L, 3, 0, 0);
  require(status == LUA_OK || status == LUA_ERRMEM, status == LUA_OK ? "" : lua_tostring(L, -1));
}

}  // namespace

// Whatever compiles must survive a dump, pass the verifier, and run.
void run_source(std::string_view input) {
  const auto image = compiler::compile(input, {.chunk_name = "=input", .display_name = "input"});
  if (!image.ok()) return;
  const std::string dumped = write_chunk(*image, false);
  const auto read = read_chunk(dumped);
  require(read.ok(), read.status().ToString());
  require(write_chunk(*read, false) == dumped);

  // No hook reaches a finalizer, so it could loop for ever. Hooks also turn the fast paths off,
  // hence the second run.
  if (input.find("__gc") == std::string_view::npos && execute(dumped, true)) execute(dumped, false);
}

// The input is tried as a whole chunk, and as the body of one with the right checksum. It is never
// run, as crafted bytecode is not safe to run.
void run_chunk(std::string_view input) {
  std::string framed;
  for (const HeaderField& field : kHeaderFields) framed += field.bytes;
  framed += static_cast<char>(kChunkVersion);
  const auto append = [&](std::uint64_t number, int bytes) {
    for (int i = 0; i < bytes; ++i) framed += static_cast<char>(number >> (8 * i));
  };
  append(input.size(), kBodySizeBytes);
  append(chunk_checksum(input), kChecksumBytes);
  framed += input;

  for (const std::string_view bytes : {input, std::string_view(framed)}) {
    if (const auto image = read_chunk(bytes); image.ok()) {
      require(read_chunk(write_chunk(*image, false)).ok());
    }
  }
}

// Backtracking is exponential in the pattern's length, so the lines are short.
void run_pattern(std::string_view input) {
  check_with(R"(
    local pattern, subject, replacement = ...
    local ok, first, last = pcall(string.find, subject, pattern)
    if ok and first then
      assert(first >= 1 and last >= first - 1 and last <= #subject)
    end
    local matched, match = pcall(string.match, subject, pattern)
    if ok and matched then assert((first == nil) == (match == nil)) end

    local same, text, count = pcall(string.gsub, subject, pattern, "%0")
    same = same and matched
    if same then assert(text == subject and (count > 0) == (match ~= nil)) end
    if same and pattern:sub(1, 1) ~= "^" then
      local finished = pcall(function()
        for _ in subject:gmatch(pattern) do count = count - 1 end
      end)
      assert(count == 0 or not finished)
    end
    pcall(string.gsub, subject, pattern, replacement)
    pcall(string.gsub, subject, pattern, { a = replacement, b = false, c = {} }, 3)
    pcall(string.find, subject, pattern, #replacement - 8)
    local at = subject:find(pattern, 1, true)
    assert(not at or subject:sub(at, at + #pattern - 1) == pattern))",
             input, 32);
}

// The formats of `string.format` and `string.pack`, and numerals and UTF-8.
void run_format(std::string_view input) {
  check_with(R"(
    local format, text, numeral = ...
    for _, value in ipairs { text, tonumber(numeral) or 0, math.mininteger, -1e308, 0 / 0, {} } do
      pcall(string.format, format, value, value, value, value)
    end
    local number = tonumber(numeral)
    if number and math.abs(number) < math.huge then
      assert(tonumber(("%q"):format(number)) == number or number == math.mininteger)
    end
    pcall(tonumber, numeral, #text)
    if utf8.len(text, 1, -1, true) then
      assert(utf8.char(utf8.codepoint(text, 1, -1, true)) == text)
    end
    pcall(utf8.offset, text, #format - 4, #numeral))",
             input, 200);

  // What unpacks must pack again, and unpack to the same values.
  check_with(R"(
    local format, data, text = ...
    pcall(string.pack, format, text, #text, 1.5, -1, text)
    local sized, size = pcall(string.packsize, format)
    local values = table.pack(pcall(string.unpack, format, data))
    if not values[1] then return end
    assert(not sized or values[values.n] == size + 1)
    local again = { string.unpack(format, string.pack(format, table.unpack(values, 2, values.n))) }
    for i = 2, values.n do assert(again[i - 1] == values[i] or values[i] ~= values[i]) end)",
             input, 200);
}

}  // namespace perilune::fuzz
