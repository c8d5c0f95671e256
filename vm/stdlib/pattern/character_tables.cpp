#include "vm/stdlib/pattern/character_tables.h"

namespace perilune {
namespace {

using ByteTest = int (*)(int);

ByteTest class_test(char letter) {
  switch (letter) {
    case 'a': return ::isalpha;
    case 'c': return ::iscntrl;
    case 'd': return ::isdigit;
    case 'g': return ::isgraph;
    case 'l': return ::islower;
    case 'p': return ::ispunct;
    case 's': return ::isspace;
    case 'u': return ::isupper;
    case 'w': return ::isalnum;
    case 'x': return ::isxdigit;
    case 'z': return [](int byte) { return byte == 0 ? 1 : 0; };  // from Lua 5.1
    default: return nullptr;
  }
}

}  // namespace

CharacterTables::CharacterTables() {
  for (int byte = 0; byte < 256; ++byte) {
    lower[byte] = static_cast<char>(std::tolower(byte));
    upper[byte] = static_cast<char>(std::toupper(byte));
    const bool is_letter = (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
    if ((lower[byte] ^ upper[byte]) != (is_letter ? 'a' ^ 'A' : 0)) has_ascii_cases = false;
  }
}

// False if that letter of the alphabet names no class.
bool CharacterTables::learn_class(unsigned index) {
  const ByteTest test = class_test(static_cast<char>('a' + index));
  if (test == nullptr) return false;
  ByteSet& members = classes_[index].emplace();
  for (int byte = 0; byte < 256; ++byte) {
    if (test(byte) != 0) members.add(byte);
  }
  return true;
}

}  // namespace perilune
