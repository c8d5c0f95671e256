#include "vm/stdlib/string_search.h"

#include <algorithm>
#include <cstring>

#include "vm/stdlib/pattern/matcher.h"
#include "vm/stdlib/positions.h"

namespace perilune {
namespace {

// A lone ')' or ']' doesn't count, as in stock Lua.
bool has_pattern_syntax(std::string_view pattern) {
  static constexpr ByteSet kSyntax = ByteSet::of("^$*+?.([%-");
  for (const char byte : pattern) {
    if (kSyntax.contains(byte)) return true;
  }
  return false;
}

// memchr wins while the first byte is rare, and memmem, which has tables to set up, when it isn't.
const char* find_text(std::string_view subject, std::string_view text) {
  constexpr int kFalseStarts = 4;
  if (text.empty()) return subject.data();
  for (int attempt = 0; attempt < kFalseStarts; ++attempt) {
    const std::size_t candidate = subject.find(text[0]);
    if (candidate == subject.npos) return nullptr;
    subject.remove_prefix(candidate);
    if (text.size() == 1 || subject.starts_with(text)) return subject.data();
    subject.remove_prefix(1);
  }
  return static_cast<const char*>(memmem(subject.data(), subject.size(), text.data(), text.size()));
}

int push_span(lua_State* L, std::string_view subject, std::string_view found) {
  const std::int64_t before = found.data() - subject.data();
  push_integer(L, before + 1);
  return 1 + push_integer(L, before + std::ssize(found));
}

// The offset is in bytes from the start of the text.
enum MatchIteratorUpvalue { kIteratedText = 1, kIteratedPattern, kNextOffset, kHasMatched };

int next_match(lua_State* L) {
  const std::string_view subject = upvalue_at(L, kIteratedText).string()->view();
  const auto offset = static_cast<std::size_t>(upvalue_at(L, kNextOffset).integer());
  if (offset > subject.size()) return 0;
  const char* from = subject.data() + offset;
  String& pattern = *upvalue_at(L, kIteratedPattern).string();
  const Caret caret = pattern.data()[0] == '^' ? Caret::IsText : Caret::Anchors;
  Matcher matcher(L, subject);
  if (!matcher.search(pattern, caret, from,
                      upvalue_at(L, kHasMatched).is_true() ? from : nullptr)) {
    return 0;
  }
  upvalue_at(L, kNextOffset) = Value::of(std::int64_t{matcher.match_end() - subject.data()});
  upvalue_at(L, kHasMatched).set_boolean(true);
  return matcher.push_captures();
}

}  // namespace

int string_find(lua_State* L) {
  const std::string_view subject = string_argument(L, 1);
  String& pattern = string_object_argument(L, 2);
  const std::size_t offset = start_offset(integer_argument(L, 3, 1), subject);
  if (offset > subject.size()) return push_nil(L);
  if (is_true(L, 4) || !has_pattern_syntax(pattern.view())) {
    const char* found = find_text(subject.substr(offset), pattern.view());
    vm_of(L).charge(
        work::of_bytes((found != nullptr ? found - subject.data() : subject.size()) - offset));
    return found != nullptr ? push_span(L, subject, {found, pattern.length}) : push_nil(L);
  }
  Matcher matcher(L, subject);
  if (!matcher.search(pattern, Caret::Anchors, subject.data() + offset)) {
    return push_nil(L);
  }
  push_span(L, subject, matcher.match());
  return matcher.capture_count() == 0 ? 2 : 2 + matcher.push_captures();
}

int string_match(lua_State* L) {
  const std::string_view subject = string_argument(L, 1);
  String& pattern = string_object_argument(L, 2);
  const std::size_t offset = start_offset(integer_argument(L, 3, 1), subject);
  Matcher matcher(L, subject);
  if (offset > subject.size() ||
      !matcher.search(pattern, Caret::Anchors, subject.data() + offset)) {
    return push_nil(L);
  }
  return matcher.push_captures();
}

int string_gmatch(lua_State* L) {
  const std::string_view subject = string_argument(L, 1);
  string_argument(L, 2);
  const std::size_t offset = start_offset(integer_argument(L, 3, 1), subject);
  lua_settop(L, 2);
  push_integer(L, static_cast<std::int64_t>(offset));
  push_boolean(L, false);
  lua_pushcclosure(L, next_match, kHasMatched);
  return 1;
}

}  // namespace perilune
