// What <cctype> says of every byte, asked once for each locale.
#pragma once

#include <array>
#include <cctype>
#include <clocale>
#include <optional>

#include "vm/stdlib/pattern/byte_set.h"

namespace perilune {

using ByteMap = std::array<char, 256>;

// Changes whenever the calling thread's character classes do, whoever sets the locale.
inline const void* current_character_locale() {
#ifdef __GLIBC__
  return *__ctype_b_loc();
#else
  return std::setlocale(LC_CTYPE, nullptr);
#endif
}

class CharacterTables {
 public:
  CharacterTables();

  // The class of a pattern's "%a", "%A" and so on; nothing if the letter names none.
  std::optional<ByteSet> named_class(char letter) {
    const auto index = static_cast<unsigned>((letter | ('a' ^ 'A')) - 'a');
    if (index >= classes_.size() || (!classes_[index] && !learn_class(index))) return std::nullopt;
    return letter >= 'a' ? *classes_[index] : ~*classes_[index];
  }

  ByteMap lower;
  ByteMap upper;
  bool has_ascii_cases = true;  // these two are as in the "C" locale

 private:
  bool learn_class(unsigned index);

  std::array<std::optional<ByteSet>, 'z' - 'a' + 1> classes_{};
};

}  // namespace perilune
