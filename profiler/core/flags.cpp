#include "profiler/core/flags.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"

namespace perilune::profiler {
namespace {

constexpr std::string_view kFlagPrefix = "--profile";

std::string flag_of(const ConfigKey& key) {
  std::string flag = std::string(kFlagPrefix) + "-" + std::string(key.name);
  std::ranges::replace(flag, '_', '-');
  return flag;
}

absl::StatusOr<std::vector<std::string>> split_words(std::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (const char c : text) {
    if (quote == 0 && absl::ascii_isspace(static_cast<unsigned char>(c))) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    } else if (quote != 0 && c == quote) {
      quote = 0;
    } else {
      words.back() += c;
    }
  }
  if (quote != 0) return absl::InvalidArgumentError("a quote is not closed");
  return words;
}

absl::Status unknown_flag(const std::string& flag) {
  std::string message = "unknown flag '" + absl::Utf8SafeCEscape(flag) + "'; the profiler's are ";
  message += kFlagPrefix;
  for (const ConfigKey& key : config_keys()) {
    if (key.name != "mode") message += ", " + flag_of(key);
  }
  return absl::InvalidArgumentError(message);
}

}  // namespace

absl::StatusOr<Flags> Flags::parse(std::string_view text) {
  const absl::StatusOr<std::vector<std::string>> words = split_words(text);
  if (!words.ok()) return words.status();
  std::vector<const char*> arguments;
  for (const std::string& word : *words) arguments.push_back(word.c_str());

  Flags flags;
  for (std::span<const char* const> rest = arguments; !rest.empty();) {
    const absl::StatusOr<std::size_t> used = flags.take(rest);
    if (!used.ok()) return used.status();
    if (*used == 0) return unknown_flag(rest.front());
    rest = rest.subspan(*used);
  }
  return flags;
}

std::string Flags::help() {
  constexpr std::size_t kColumn = 37;
  std::string text;
  for (const ConfigKey& key : config_keys()) {
    std::string line = "  " + flag_of(key);
    line += key.placeholder.empty() ? "[=BOOL]" : "=" + std::string(key.placeholder);
    if (key.name == "mode") line = "  --profile[=MODE|off]";
    line.resize(std::max(kColumn, line.size() + 1), ' ');
    text += line + std::string(key.help) + "\n";
  }
  return text;
}

absl::StatusOr<std::size_t> Flags::take(std::span<const char* const> arguments) {
  const std::string argument = arguments.empty() ? "" : arguments.front();
  if (!argument.starts_with(kFlagPrefix)) return 0;
  const std::size_t equals = argument.find('=');
  const std::string flag = argument.substr(0, equals);
  std::optional<std::string> value;
  if (equals != std::string::npos) value = argument.substr(equals + 1);

  std::size_t used = 1;
  absl::Status status;
  if (flag == kFlagPrefix) {
    enabled_ = value != "off";
    if (value && *enabled_) status = add(flag, "mode", *value);
  } else {
    const std::vector<ConfigKey> keys = config_keys();
    const auto key = std::ranges::find(keys, flag, flag_of);
    if (key == keys.end()) return unknown_flag(flag);
    if (!value && key->placeholder.empty()) value = "true";
    if (!value && arguments.size() > 1 && !std::string_view(arguments[1]).starts_with("--")) {
      value = arguments[used++];
    }
    if (!value) return absl::InvalidArgumentError(flag + " needs a value");
    enabled_ = enabled_.value_or(true);
    status = add(flag, std::string(key->name), *value);
  }
  if (!status.ok()) return status;
  return used;
}

absl::Status Flags::add(const std::string& flag, const std::string& key, const std::string& value) {
  const absl::Status status = Config{}.set(key, value);
  if (!status.ok()) return absl::InvalidArgumentError(flag + ": " + std::string(status.message()));
  settings_.emplace_back(key, value);
  return absl::OkStatus();
}

void Flags::inherit(const Flags& weaker) {
  if (!enabled_) enabled_ = weaker.enabled_;
  const auto own = settings_;
  for (const auto& setting : weaker.settings_) {
    const auto same_key = [&](const auto& other) { return other.first == setting.first; };
    if (std::ranges::none_of(own, same_key)) settings_.push_back(setting);
  }
}

void Flags::erase(std::string_view key) {
  std::erase_if(settings_, [key](const auto& setting) { return setting.first == key; });
}

std::string Flags::text() const {
  if (!enabled_) return "";
  std::string text(kFlagPrefix);
  for (const auto& [key, value] : settings_) {
    text += " " + (key == "mode" ? std::string(kFlagPrefix) : flag_of({key, "", ""})) + "='" +
            absl::StrReplaceAll(value, {{"'", R"('"'"')"}}) + "'";
  }
  return *enabled_ ? text : text + " --profile=off";
}

absl::StatusOr<std::optional<Config>> Flags::config() const {
  if (!enabled_.value_or(false)) return std::optional<Config>();
  Config config;
  absl::Status status;
  for (const auto& [key, value] : settings_) status.Update(config.set(key, value));
  status.Update(config.validate());
  if (!status.ok()) return status;
  return std::optional(std::move(config));
}

}  // namespace perilune::profiler
