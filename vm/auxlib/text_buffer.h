// A luaL_Buffer whose common paths are inline. The same rule holds: it owns the top stack slot
// whenever it is used. It has no destructor, so errors may cross it.
#pragma once

#include <cstring>
#include <string_view>

#include "vm/auxlib/stack_access.h"

namespace perilune {

inline void start_buffer(lua_State* L, luaL_Buffer& buffer) {
  buffer.b = buffer.init.b;
  buffer.size = sizeof buffer.init.b;
  buffer.n = 0;
  buffer.L = L;
  push_value(L, Value::at(Tag::LightUserdata, &buffer));
}

// As memcpy. Most pieces of text are so short that calling it would cost more than copying.
[[gnu::always_inline]] inline char* copy_text(char* out, std::string_view text) {
  const char* in = text.data();
  const std::size_t size = text.size();
  if (size > 16) {
    std::memcpy(out, in, size);
  } else if (size >= 8) {
    std::memcpy(out, in, 8);
    std::memcpy(out + size - 8, in + size - 8, 8);
  } else if (size >= 4) {
    std::memcpy(out, in, 4);
    std::memcpy(out + size - 4, in + size - 4, 4);
  } else if (size != 0) {
    out[0] = in[0];
    out[size / 2] = in[size / 2];
    out[size - 1] = in[size - 1];
  }
  return out + size;
}

class TextBuffer {
 public:
  explicit TextBuffer(lua_State* L) { start_buffer(L, buffer_); }
  TextBuffer(const TextBuffer&) = delete;
  TextBuffer& operator=(const TextBuffer&) = delete;

  std::size_t size() const { return buffer_.n; }

  // Where `count` more bytes may be written; `commit` then keeps some of them.
  char* reserve(std::size_t count) {
    if (buffer_.size - buffer_.n < count) [[unlikely]]
      return luaL_prepbuffsize(&buffer_, count);
    return buffer_.b + buffer_.n;
  }
  void commit(std::size_t count) { buffer_.n += count; }

  void append(char byte) {
    *reserve(1) = byte;
    commit(1);
  }
  [[gnu::always_inline]] void append(std::string_view text) {
    copy_text(reserve(text.size()), text);
    commit(text.size());
  }
  void append_repeated(char byte, std::size_t count) {
    if (count == 0) return;
    std::memset(reserve(count), byte, count);
    commit(count);
  }
  // Pops a string or a number from above the buffer's slot.
  void append_top() { luaL_addvalue(&buffer_); }

  // Leaves the text in the buffer's slot, and returns that one result's count.
  int finish() {
    luaL_pushresult(&buffer_);
    return 1;
  }

 private:
  luaL_Buffer buffer_;
};

}  // namespace perilune
