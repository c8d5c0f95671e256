#include "profiler/export/json_writer.h"

#include <algorithm>
#include <cmath>

#include "profiler/report/printable.h"

namespace perilune::profiler {

JsonWriter& JsonWriter::key(std::string_view name) {
  separate();
  sink_.write('"', name, "\":");
  after_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::value(std::string_view text) {
  constexpr std::string_view kHexDigits = "0123456789abcdef";
  const auto needs_escape = [](unsigned char byte) {
    return byte < ' ' || byte == '"' || byte == '\\' || byte == '<' || byte == 0x7F;
  };
  separate();
  sink_.write('"');
  const std::string valid = valid_utf8(text);
  for (std::string_view rest = valid; !rest.empty();) {
    const auto plain =
        static_cast<std::size_t>(std::ranges::find_if(rest, needs_escape) - rest.begin());
    sink_.write(rest.substr(0, plain));
    if (plain == rest.size()) break;
    const char byte = rest[plain];
    if (byte == '"' || byte == '\\') {
      sink_.write('\\', byte);
    } else {
      sink_.write("\\u00", kHexDigits[byte / 16], kHexDigits[byte % 16]);
    }
    rest.remove_prefix(plain + 1);
  }
  sink_.write('"');
  return *this;
}

JsonWriter& JsonWriter::value(double number) {
  if (!std::isfinite(number)) return raw("null");
  char digits[32];
  return raw({digits, std::to_chars(digits, std::end(digits), number).ptr});
}

JsonWriter& JsonWriter::raw(std::string_view json) {
  separate();
  sink_.write(json);
  return *this;
}

JsonWriter& JsonWriter::open(char bracket) {
  separate();
  sink_.write(bracket);
  after_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
  sink_.write(bracket);
  after_value_ = true;
  return *this;
}

}  // namespace perilune::profiler
