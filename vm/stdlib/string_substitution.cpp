// string.gsub.

#include "vm/auxlib/text_buffer.h"
#include "vm/interpreter/calls.h"
#include "vm/stdlib/pattern/matcher.h"
#include "vm/stdlib/string_search.h"

namespace perilune {
namespace {

constexpr int kReplacementArgument = 3;

// Builds the result. Text that stays as it is gets copied only when something after it changes, so
// a subject in which nothing changes is never copied.
class Substitution {
 public:
  Substitution(lua_State* L, std::string_view subject, const Matcher& matcher)
      : state_(L),
        matcher_(matcher),
        replacement_(stack_slot(L, kReplacementArgument)),
        copied_(subject.data()),
        end_(subject.data() + subject.size()),
        out_(L) {
    if (replacement_.is_string())
      has_escapes_ = replacement_.string()->view().find('%') != std::string_view::npos;
  }

  void replace_match() {
    if (replacement_.is_string()) return replace_by_text(replacement_.string()->view());
    Thread& thread = Thread::of(state_);
    if (replacement_.is_function()) {
      push_value(state_, replacement_);
      const int captures = matcher_.push_captures();
      call(thread, thread.top - captures - 1, 1);
    } else {
      matcher_.push_capture(0);
      if (const Table& table = *replacement_.table(); table.metatable == nullptr) {
        thread.top[-1] = table.get(thread.top[-1]);
      } else {
        lua_gettable(state_, kReplacementArgument);
      }
    }
    replace_by_top();
  }

  void push_result() {
    if (!changed_) return static_cast<void>(push_value(state_, stack_slot(state_, 1)));
    out_.append({copied_, end_});
    out_.finish();
  }

 private:
  [[gnu::always_inline]] void skip_match() {
    out_.append({copied_, matcher_.match().data()});
    copied_ = matcher_.match_end();
    changed_ = true;
  }

  void replace_by_text(std::string_view text) {
    skip_match();
    if (!has_escapes_) return out_.append(text);
    char digits[kMaxNumberText];
    const char* const end = text.data() + text.size();
    for (const char* next = text.data(); next != end; ++next) {
      if (*next != '%' || *++next == '%') {
        out_.append(*next);
      } else if (*next == '0') {
        out_.append(matcher_.match());
      } else if (*next >= '1' && *next <= '9') {
        out_.append(matcher_.capture_text(*next - '1', digits));
      } else {
        library_error(state_, "invalid use of '%%' in replacement string");
      }
    }
  }

  void replace_by_top() {
    const Value value = *--Thread::of(state_).top;
    if (!value.is_true()) return;
    char digits[kMaxNumberText];
    const std::optional<std::string_view> text = text_of(value, digits);
    if (!text) library_error(state_, "invalid replacement value (a %s)", type_name(type_of(value)));
    // Growing the buffer may collect, and needs the top slot, so the value moves out of the way.
    stack_slot(state_, kReplacementArgument + 1) = value;
    skip_match();
    out_.append(*text);
  }

  lua_State* state_;
  const Matcher& matcher_;
  Value replacement_;
  const char* copied_;  // the result so far stands for the subject up to here
  const char* end_;
  bool has_escapes_ = false;
  bool changed_ = false;
  TextBuffer out_;
};

void check_replacement(lua_State* L) {
  const Value& replacement = argument_at(L, kReplacementArgument);
  if (replacement.is_number()) {
    string_argument(L, kReplacementArgument);
  } else if (!replacement.is_string() && !replacement.is_table() && !replacement.is_function()) {
    argument_type_error(L, kReplacementArgument, "string/function/table");
  }
}

}  // namespace

int string_gsub(lua_State* L) {
  const std::string_view subject = string_argument(L, 1);
  String& pattern = string_object_argument(L, 2);
  std::int64_t limit = integer_argument(L, 4, LUA_MAXINTEGER);
  check_replacement(L);
  if (pattern.data()[0] == '^') limit = std::min<std::int64_t>(limit, 1);
  Matcher matcher(L, subject);
  if (limit <= 0 || !matcher.search(pattern, Caret::Anchors, subject.data())) {
    push_value(L, stack_slot(L, 1));
    return 1 + push_integer(L, 0);
  }
  if (argument_count(L) == kReplacementArgument) push_nil(L);  // a spare slot
  Substitution substitution(L, subject, matcher);
  std::int64_t count = 0;
  do {
    substitution.replace_match();
  } while (++count < limit &&
           matcher.search(pattern, Caret::Anchors, matcher.match_end(), matcher.match_end()));
  substitution.push_result();
  return 1 + push_integer(L, count);
}

}  // namespace perilune
