#include "agent/names/source_outline.h"

#include <algorithm>
#include <array>
#include <span>

#include "agent/names/lexer.h"

namespace perilune::agent {
namespace {

bool is_any(const Token& token, std::initializer_list<Spelling> spellings) {
  return std::ranges::find(spellings, token.spelling) != spellings.end();
}

bool is_name(const Token& token) {
  return token.kind == Token::Kind::Word &&
         !is_any(token, {"and", "break",    "do",     "else", "elseif", "end",   "false",
                         "for", "function", "if",     "in",   "local",  "nil",   "not",
                         "or",  "repeat",   "return", "then", "true",   "until", "while"});
}

bool is_operator(const Token& token) {
  return is_any(token, {"and", "or", "not"}) ||
         (token.kind == Token::Kind::Symbol &&
          !is_any(token, {"(", ")", "[", "]", "{", "}", ",", ";", "=", ".", ":", "::", "..."}));
}

bool ends_operand(const Token& token) {
  return token.kind == Token::Kind::String || token.kind == Token::Kind::Number || is_name(token) ||
         is_any(token, {")", "]", "}", "end", "nil", "true", "false", "..."});
}

// It needs no grammar: brackets and blocks are paired, and a name is found by looking back from
// `function` to the `=` of its statement or field.
class Outliner {
 public:
  explicit Outliner(std::string_view source)
      : tokens_(tokens_of(source)), partners_(tokens_.size()), enclosing_(tokens_.size()) {
    std::vector<int> open{-1};
    for (int at = 0; at < size(); ++at) {
      partners_[at] = at;
      enclosing_[at] = open.back();
      if (is_any(token(at), {"(", "[", "{", "function", "if", "do", "repeat"})) {
        open.push_back(at);
      } else if (is_any(token(at), {")", "]", "}", "end", "until"}) && open.size() > 1) {
        partners_[partners_[at] = open.back()] = at;
        open.pop_back();
      }
    }
  }

  [[nodiscard]] SourceOutline outline() const {
    SourceOutline outline;
    for (int at = 0; at < size(); ++at) {
      if (token(at).is("{")) outline.constructor_lines.push_back(token(at).line);
      if (!token(at).is("function")) continue;
      SourceOutline::Definition definition = define(at);
      const auto* last = outline.definitions.empty() ? nullptr : &outline.definitions.back();
      if (last != nullptr && last->first_line == definition.first_line) {
        definition.ordinal = last->ordinal + 1;
      }
      outline.definitions.push_back(std::move(definition));
    }
    return outline;
  }

 private:
  // One target of an assignment.
  struct Target {
    int first = 0;
    std::string name{};
  };

  [[nodiscard]] int size() const { return static_cast<int>(tokens_.size()); }
  [[nodiscard]] const Token& token(int at) const {
    static constexpr Token kNone{Token::Kind::Symbol, 0, ";"};
    return at >= 0 && at < size() ? tokens_[static_cast<std::size_t>(at)] : kNone;
  }

  [[nodiscard]] SourceOutline::Definition define(int keyword) const {
    SourceOutline::Definition definition{.last_line = token(partners_[keyword]).line};
    int list = keyword + 1;
    for (; list < size() && !token(list).is("("); ++list) {
      definition.name += token(list).text;
      if (token(list).is(":")) ++definition.parameters;
    }
    if (definition.name.starts_with("_ENV.")) definition.name.erase(0, 5);
    for (int at = list + 1; at < size() && at < partners_[list] && !token(at).is("..."); ++at) {
      if (!token(at).is(",")) ++definition.parameters;
    }
    const bool is_statement = list != keyword + 1 && !token(keyword - 1).is("local");
    definition.first_line = token(is_statement ? keyword : list).line;
    if (list == keyword + 1) definition.name = name_of_value(keyword);
    return definition;
  }

  [[nodiscard]] std::string name_of_value(int value) const {
    while (token(value - 1).is("(") && partners_[value - 1] == partners_[value] + 1) --value;
    const Token& after = token(partners_[value] + 1);
    if (is_operator(after) || (token(value).is("(") && is_any(after, {"(", ".", ":"}))) return {};
    if (token(enclosing_[value]).is("{")) {
      if (!token(value - 1).is("=")) return {};
      const int key = value - 2;
      if (!token(key).is("]")) return std::string(token(key).text);
      return is_string_key(key) ? std::string(token(key - 1).text) : std::string();
    }
    std::size_t earlier_values = 0;
    for (; token(value - 1).is(","); ++earlier_values) value = start_of_expression(value - 2);
    if (!token(value - 1).is("=")) return {};

    std::vector<std::string> names;  // Last first.
    for (int separator = value - 1; names.empty() || token(separator).is(",");) {
      Target target = target_ending_at(separator - 1);
      names.push_back(std::move(target.name));
      separator = target.first - 1;
    }
    return earlier_values < names.size() ? names[names.size() - 1 - earlier_values] : "";
  }

  [[nodiscard]] bool is_string_key(int closing) const {
    return partners_[closing] == closing - 2 && token(closing - 1).kind == Token::Kind::String;
  }

  // The first token of what ends at `last` and has no operator outside brackets, such as `a.b(c)`.
  [[nodiscard]] int start_of_operand(int last) const {
    for (int at = last; at >= 0;) {
      const int first = std::min(partners_[at], at);
      const Token& before = token(first - 1);
      const bool is_suffix =
          is_any(token(first), {"(", "[", "{"}) || token(first).kind == Token::Kind::String;
      if (is_any(before, {".", ":"})) {
        at = first - 2;
      } else if (is_suffix && (is_name(before) || before.kind == Token::Kind::String ||
                               is_any(before, {")", "]", "}"}))) {
        at = first - 1;
      } else {
        return first;
      }
    }
    return 0;
  }

  [[nodiscard]] int start_of_expression(int last) const {
    int first = start_of_operand(last);
    while (is_operator(token(first - 1))) {
      --first;
      if (ends_operand(token(first - 1))) first = start_of_operand(first - 1);
    }
    return first;
  }

  // The name is as much of the target's end as is a path of names: `b.c` for `a[i].b.c`.
  [[nodiscard]] Target target_ending_at(int last) const {
    if (token(last).is(">")) last -= 3;  // An attribute, such as <const>.
    Target target{.first = start_of_operand(last)};
    for (int at = last; at >= target.first;) {
      const bool is_key = token(at).is("]") && is_string_key(at);
      if (!is_key && !is_name(token(at))) break;
      const std::string_view part = token(is_key ? at - 1 : at).text;
      if (at == target.first && part == "_ENV") break;
      target.name = std::string(part) + (target.name.empty() ? "" : ".") + target.name;
      at -= is_key ? 3 : 2;
    }
    return target;
  }

  std::vector<Token> tokens_;
  std::vector<int> partners_;   // The other end of a bracket or block; else the token itself.
  std::vector<int> enclosing_;  // The innermost bracket or block that is open.
};

}  // namespace

SourceOutline SourceOutline::of(std::string_view source) { return Outliner(source).outline(); }

SourceOutline::Definition SourceOutline::find(int first_line, int last_line, int parameters) const {
  constexpr std::size_t kLongestJoinedName = 80;
  Definition found;
  for (const Definition& each :
       std::ranges::equal_range(definitions, first_line, {}, &Definition::first_line)) {
    if (each.last_line != last_line || (parameters >= 0 && each.parameters != parameters)) continue;
    if (found.first_line == 0) {
      found = each;
    } else if (each.name != found.name && found.name.size() < kLongestJoinedName) {
      const auto shown = [](const std::string& name) {
        return name.empty() ? "<anonymous>" : name;
      };
      found.name = shown(found.name) + " or " + shown(each.name);
    }
  }
  return found;
}

int SourceOutline::constructor_up_to(int line) const {
  const auto after = std::ranges::upper_bound(constructor_lines, line);
  return after != constructor_lines.begin() ? after[-1] : 0;
}

}  // namespace perilune::agent
