#include "profiler/report/statements.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"

namespace perilune::profiler {
namespace {

constexpr std::uint32_t kLongestStatement = 4;  // In lines.
constexpr std::array<std::string_view, 4> kWordsThatRepeat{"for", "while", "repeat", "function"};

bool is_in_name(char c) {
  return absl::ascii_isalnum(static_cast<unsigned char>(c)) ||
         std::string_view("_[]#").find(c) != std::string_view::npos;
}

std::string_view trim_left(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(' '), text.size()));
}

// Whether `is_wanted(before, after)` holds where `code` has `name`, and no longer name.
template <typename Predicate>
bool has_use(std::string_view name, std::string_view code, Predicate is_wanted) {
  for (std::size_t at = 0; (at = code.find(name, at)) != std::string_view::npos; ++at) {
    std::string_view before = code.substr(0, at), after = code.substr(at + name.size());
    const bool is_part = (!before.empty() && is_in_name(before.back())) ||
                         (before.ends_with('.') && !before.ends_with("..")) ||
                         (!after.empty() && is_in_name(after.front())) ||
                         (after.starts_with('.') && !after.starts_with(".."));
    // `(text or "") .. piece` begins the string.
    if (after.starts_with(" or "))
      after.remove_prefix(std::min(after.find(')'), after.size() - 1) + 1);
    if (!is_part &&
        is_wanted(before.substr(0, before.find_last_not_of(' ') + 1), trim_left(after))) {
      return true;
    }
  }
  return false;
}

bool is_concatenated(std::string_view name, std::string_view code) {
  return has_use(name, code, [](std::string_view before, std::string_view after) {
    return before.ends_with("..") || after.starts_with("..");
  });
}

bool is_formatted(std::string_view name, std::string_view code) {
  return has_use(name, code, [](std::string_view before, std::string_view after) {
    return before.find("format(") != std::string_view::npos &&
           (before.ends_with(',') || before.ends_with("format(")) &&
           (after.starts_with(',') || after.starts_with(')'));
  });
}

std::string statement_at(SourceLines& sources, SourceLine where) {
  std::string code(sources.line(where));
  for (std::uint32_t back = 1; back < kLongestStatement && back < where.line; ++back) {
    const std::string earlier(sources.line({where.function, where.line - back}));
    if (!earlier.ends_with("..") && !earlier.ends_with('=') && !code.starts_with("..")) break;
    code.insert(0, earlier + " ");
  }
  return code;
}

struct Assignment {
  std::string_view name;
  std::string_view rest;  // All the code after the `=`.
  bool is_new;            // It declares the name.
};

std::vector<Assignment> assignments_in(std::string_view code) {
  std::vector<Assignment> found;
  for (std::size_t equals = 0; (equals = code.find('=', equals + 1)) != std::string_view::npos;) {
    const std::size_t end = code.find_last_not_of(' ', equals - 1) + 1;
    std::size_t start = end;
    while (start > 0 && (is_in_name(code[start - 1]) || code[start - 1] == '.')) --start;
    const std::string_view before = code.substr(0, start), rest = code.substr(equals + 1);
    if (start == end || rest.starts_with('=')) continue;
    found.push_back({code.substr(start, end - start), trim_left(rest),
                     before.ends_with("for ") || before.ends_with("local ")});
  }
  return found;
}

std::string_view first_word(std::string_view code) {
  return code.substr(0, code.find_first_of(" ;"));
}

// Whether `rest`, the end of a line, or one of the next few assigns `name` to a wanted variable.
template <typename Predicate>
bool is_stored(SourceLines& sources, SourceLine where, std::string_view rest, std::string_view name,
               Predicate is_wanted) {
  for (std::uint32_t ahead = 0; ahead < kLongestStatement; ++ahead) {
    const std::string_view code =
        ahead == 0 ? rest : sources.line({where.function, where.line + ahead});
    for (const Assignment& later : assignments_in(code)) {
      if (later.is_new || later.name == name) continue;
      if (first_word(later.rest) == name && is_wanted(later.name)) return true;
    }
  }
  return false;
}

// Whether `name` is declared shortly before, with no loop in between, so that it is appended to a
// fixed few times. `code` is the statement, of which `name` is a part.
bool begins_afresh(SourceLines& sources, SourceLine where, std::string_view code,
                   std::string_view name) {
  constexpr std::uint32_t kLinesSearched = 30;
  std::string before;
  for (std::uint32_t line = where.line - std::min(where.line, kLinesSearched); line < where.line;
       ++line)
    before.append(" ").append(sources.line({where.function, line}));
  before.append(" ").append(code.data(), name.data());
  const std::vector<Assignment> earlier = assignments_in(before);
  const auto declaration = std::ranges::find_if(
      earlier.rbegin(), earlier.rend(),
      [&](const Assignment& each) { return each.is_new && each.name == name; });
  if (declaration == earlier.rend()) return false;
  const auto repeats = [&](std::string_view word) {
    return has_use(word, declaration->rest,
                   [](std::string_view, std::string_view) { return true; });
  };
  const bool has_label = declaration->rest.find("::") != std::string_view::npos;
  if (has_label || std::ranges::any_of(kWordsThatRepeat, repeats)) return false;
  // `local text = self.text` may be followed by `self.text = text`.
  const std::string_view origin = first_word(declaration->rest);
  return !is_stored(sources, where, code, name, [&](std::string_view to) { return to == origin; });
}

}  // namespace

bool appends_to_itself(SourceLines& sources, SourceLine where) {
  const std::string code = statement_at(sources, where);
  return std::ranges::any_of(assignments_in(code), [&](const Assignment& each) {
    const auto is_joined = [&](std::string_view name) { return is_concatenated(name, each.rest); };
    if (!each.is_new && is_joined(each.name))
      return !begins_afresh(sources, where, code, each.name);
    return is_stored(sources, where, each.rest, each.name, is_joined);
  });
}

bool formats_itself(SourceLines& sources, SourceLine where) {
  const std::string code = statement_at(sources, where);
  return std::ranges::any_of(assignments_in(code), [&](const Assignment& each) {
    return !each.is_new && is_formatted(each.name, each.rest) &&
           !begins_afresh(sources, where, code, each.name);
  });
}

bool has_arguments(std::string_view line, std::string_view name, int least) {
  for (std::size_t at = 0; (at = line.find(name, at)) != std::string_view::npos;
       at += name.size()) {
    int depth = 0, arguments = 1;
    for (const char c : line.substr(at + name.size())) {
      depth += c == '(' || c == '{' || c == '[' ? 1 : c == ')' || c == '}' || c == ']' ? -1 : 0;
      if (depth == 1 && c == ',') ++arguments;
      if (depth <= 0 && c != ' ') break;
    }
    if (arguments >= least) return true;
  }
  return false;
}

}  // namespace perilune::profiler
