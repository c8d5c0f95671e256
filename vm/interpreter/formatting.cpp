#include "vm/interpreter/formatting.h"

#include <cstdio>
#include <string_view>

#include "runtime/conversion.h"
#include "runtime/utf8.h"
#include "vm/interpreter/errors.h"

namespace perilune {
namespace {

// Counts all that it is given, and keeps what fits.
struct BoundedText {
  char* data;
  std::size_t capacity;
  std::size_t length = 0;

  void add(std::string_view piece) {
    if (length + piece.size() <= capacity) std::memcpy(data + length, piece.data(), piece.size());
    length += piece.size();
  }
};

// Returns the first conversion that it doesn't know, or null.
const char* write_formatted(BoundedText& text, const char* format, std::va_list original) {
  std::va_list arguments;
  va_copy(arguments, original);
  char buffer[kMaxNumberText];
  const char* unknown = nullptr;
  for (const char* mark = nullptr;
       unknown == nullptr && (mark = std::strchr(format, '%')) != nullptr; format = mark + 2) {
    text.add({format, mark});
    switch (mark[1]) {
      case '%': text.add("%"); break;
      case 's': {
        const char* string = va_arg(arguments, const char*);
        text.add(string != nullptr ? string : "(null)");
        break;
      }
      case 'c':
        buffer[0] = static_cast<char>(va_arg(arguments, int));
        text.add({buffer, 1});
        break;
      case 'd': text.add({buffer, format_integer(va_arg(arguments, int), buffer)}); break;
      case 'I': text.add({buffer, format_integer(va_arg(arguments, long long), buffer)}); break;
      case 'f': text.add({buffer, format_float(va_arg(arguments, double), buffer)}); break;
      case 'p':
        std::snprintf(buffer, sizeof buffer, "%p", va_arg(arguments, void*));
        text.add(buffer);
        break;
      case 'U':
        text.add(encode_utf8(static_cast<std::uint32_t>(va_arg(arguments, long)), buffer));
        break;
      default: unknown = mark + 1;
    }
  }
  va_end(arguments);
  if (unknown == nullptr) text.add(format);
  return unknown;
}

}  // namespace

// Text too long for the buffer is written a second time, straight into its string.
String* push_formatted_list(Thread& thread, const char* format, std::va_list arguments) {
  char buffer[256];
  BoundedText text{buffer, sizeof buffer};
  if (const char* unknown = write_formatted(text, format, arguments)) {
    raise_message(thread, "invalid option '%%%c' to 'lua_pushfstring'", *unknown);
  }
  String* string = nullptr;
  if (text.length <= text.capacity) {
    string = make_string(*thread.vm, {buffer, text.length});
  } else {
    string = make_long_string(*thread.vm, text.length);
    text = {string->data(), string->length};
    write_formatted(text, format, arguments);
  }
  thread.push(Value::of(string));
  return string;
}

String* push_formatted(Thread& thread, const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  String* string = push_formatted_list(thread, format, arguments);
  va_end(arguments);
  return string;
}

}  // namespace perilune
