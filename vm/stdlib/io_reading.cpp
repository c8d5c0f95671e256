#include "vm/stdlib/io_reading.h"

#include <langinfo.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstring>

#include "vm/auxlib/text_buffer.h"
#include "vm/stdlib/pattern/byte_set.h"

namespace perilune {
namespace {

// Small enough to fit a TextBuffer's own bytes, so that short reads allocate only their result.
constexpr std::size_t kReadStep = 512;

// Moves bytes that the stream has already buffered, up to a newline. glibc's headers publish these
// pointers for `getc_unlocked`; elsewhere, reading byte by byte does all the work.
std::size_t take_buffered_text([[maybe_unused]] std::FILE* file, [[maybe_unused]] char* out,
                               [[maybe_unused]] std::size_t room) {
#ifdef __GLIBC__
  const char* next = file->_IO_read_ptr;
  if (next >= file->_IO_read_end) return 0;
  std::size_t count = std::min<std::size_t>(room, file->_IO_read_end - next);
  if (const void* newline = std::memchr(next, '\n', count)) {
    count = static_cast<const char*>(newline) - next;
  }
  std::memcpy(out, next, count);
  file->_IO_read_ptr += count;
  return count;
#else
  return 0;
#endif
}

// Reads the longest prefix of a numeral. As in C's scanf, only one byte can be put back.
class NumeralScanner {
 public:
  explicit NumeralScanner(std::FILE* file) : file_(file) {}

  // Empty if the numeral is too long.
  const char* scan() {
    static constexpr ByteSet kSigns = ByteSet::of("+-");
    static constexpr ByteSet kDecimal = ByteSet::of("0123456789");
    static constexpr ByteSet kHexadecimal = ByteSet::of("0123456789abcdefABCDEF");
    flockfile(file_);
    do {
      next_ = getc_unlocked(file_);
    } while (std::isspace(next_) != 0);
    accept(kSigns);
    bool has_digits = accept_either('0', '0');
    const bool hexadecimal = has_digits && accept_either('x', 'X');
    const ByteSet& digits = hexadecimal ? kHexadecimal : kDecimal;
    has_digits = accept_all(digits) || (has_digits && !hexadecimal);
    if (accept_either('.', *nl_langinfo(RADIXCHAR))) has_digits = accept_all(digits) || has_digits;
    if (has_digits && (hexadecimal ? accept_either('p', 'P') : accept_either('e', 'E'))) {
      accept(kSigns);
      accept_all(kDecimal);
    }
    std::ungetc(next_, file_);
    funlockfile(file_);
    text_[too_long_ ? 0 : length_] = '\0';
    return text_;
  }

 private:
  static constexpr std::size_t kLongestNumeral = 200;

  bool keep_next() {
    too_long_ = length_ == kLongestNumeral;
    if (too_long_) return false;
    text_[length_++] = static_cast<char>(next_);
    next_ = getc_unlocked(file_);
    return true;
  }

  bool accept(const ByteSet& choices) {
    return next_ != EOF && choices.contains(next_) && keep_next();
  }
  bool accept_either(char one, char other) {
    return (next_ == one || next_ == other) && keep_next();
  }

  bool accept_all(const ByteSet& choices) {
    const std::size_t before = length_;
    while (accept(choices)) {
    }
    return length_ != before;
  }

  std::FILE* file_;
  int next_ = EOF;
  std::size_t length_ = 0;
  bool too_long_ = false;
  char text_[kLongestNumeral + 1];
};

// Each reader pushes one value, whether or not it succeeds.

bool read_number(lua_State* L, std::FILE* file) {
  NumeralScanner scanner(file);
  if (lua_stringtonumber(L, scanner.scan()) != 0) return true;
  push_nil(L);
  return false;
}

bool read_rest(lua_State* L, std::FILE* file) {
  TextBuffer text(L);
  for (bool filled = true; filled;) {
    const std::size_t room = std::max(kReadStep, text.size());
    const std::size_t count = std::fread(text.reserve(room), 1, room, file);
    text.commit(count);
    filled = count == room;
  }
  text.finish();
  return true;
}

bool read_bytes(lua_State* L, std::FILE* file, std::size_t wanted) {
  TextBuffer text(L);
  text.commit(std::fread(text.reserve(wanted), 1, wanted, file));
  const bool found = wanted == 0 ? std::ungetc(std::getc(file), file) != EOF : text.size() != 0;
  text.finish();
  return found;
}

bool read_format(lua_State* L, std::FILE* file, int argument) {
  if (stack_slot(L, argument).is_number()) {
    return read_bytes(L, file, static_cast<std::size_t>(integer_argument(L, argument)));
  }
  const char* format = string_argument(L, argument).data();
  switch (format[format[0] == '*' ? 1 : 0]) {  // Lua 5.2 required the asterisk
    case 'a': return read_rest(L, file);
    case 'l': return read_line(L, file, LineEnd::Dropped);
    case 'L': return read_line(L, file, LineEnd::Kept);
    case 'n': return read_number(L, file);
    default: argument_error(L, argument, "invalid format");
  }
}

}  // namespace

bool read_line(lua_State* L, std::FILE* file, LineEnd line_end) {
  TextBuffer line(L);
  int last = 0;
  while (last != '\n' && last != EOF) {
    char* out = line.reserve(kReadStep);  // it may raise, so not under the lock
    flockfile(file);
    std::size_t count = take_buffered_text(file, out, kReadStep - 1);
    last = getc_unlocked(file);
    funlockfile(file);
    if (last != EOF && (last != '\n' || line_end == LineEnd::Kept)) {
      out[count++] = static_cast<char>(last);
    }
    line.commit(count);
  }
  const bool found = last == '\n' || line.size() != 0;
  line.finish();
  return found;
}

Reading read_formats(lua_State* L, std::FILE* file, int first, int count) {
  // Once the process has a second thread, such as the profiler's, `clearerr` and `ferror` lock.
  if (feof_unlocked(file) != 0 || ferror_unlocked(file) != 0) std::clearerr(file);
  errno = 0;
  reserve_results(L, count > 1 ? count + LUA_MINSTACK : 0, "too many arguments");
  int values = 1;
  bool found = count == 0 ? read_line(L, file, LineEnd::Dropped) : read_format(L, file, first);
  while (found && values < count) found = read_format(L, file, first + values++);
  if (!found) Thread::of(L).top[-1].set_nil();
  return {values, ferror_unlocked(file) != 0};
}

int push_read_results(lua_State* L, std::FILE* file, int first, int count) {
  const Reading reading = read_formats(L, file, first, count);
  return reading.failed ? luaL_fileresult(L, 0, nullptr) : reading.values;
}

}  // namespace perilune
