#include "hint_rules.hpp"

#include <fnmatch.h>

#include <filesystem>

namespace typeflat::detail {
namespace {

constexpr std::string_view spaces = " \t\r\n";
constexpr std::string_view between_rules = ";\n";
constexpr std::string_view between_hints = ", \t\r";
constexpr std::string_view after_key = "=, \t\r";

void skip_any(std::string_view& text, std::string_view letters) {
  text.remove_prefix(std::min(text.find_first_not_of(letters), text.size()));
}

/// Removes and returns what comes before any of `letters`.
std::string_view take_until(std::string_view& text, std::string_view letters) {
  const std::string_view taken = text.substr(0, text.find_first_of(letters));
  text.remove_prefix(taken.size());
  return taken;
}

HintRule parse_rule(std::string_view text, std::vector<std::string>& complaints) {
  HintRule rule;
  // A value may hold a colon too, as that of cb_config_list does.
  if (const std::size_t colon = text.rfind(':', text.find('=')); colon != std::string_view::npos) {
    rule.pattern = trimmed(text.substr(0, colon));
    text.remove_prefix(colon + 1);
  }
  for (skip_any(text, between_hints); !text.empty(); skip_any(text, between_hints)) {
    const std::string_view start = text;
    const std::string_view key = take_until(text, after_key);
    skip_any(text, spaces);
    std::string_view value;
    if (text.starts_with('=')) {
      text = trimmed(text.substr(1));
      value = take_until(text, between_hints);
    }
    if (key.empty() || value.empty() || key.find(':') != std::string_view::npos) {
      // The rest may be meant for other files.
      complaints.push_back('"' + std::string(trimmed(start)) + "\" does not start with KEY=VALUE");
      break;
    }
    rule.hints.emplace_back(normalised(key), value);
  }
  return rule;
}

}  // namespace

bool HintRule::matches(const std::string& name) const {
  if (pattern.empty()) return true;
  const std::filesystem::path path = name;
  if (pattern.find('/') == std::string::npos)
    return fnmatch(pattern.c_str(), path.filename().c_str(), 0) == 0;
  std::error_code ignored;
  const std::filesystem::path whole = std::filesystem::absolute(path, ignored).lexically_normal();
  const std::string plain = std::filesystem::path(pattern).lexically_normal();
  const std::string anchored = plain.starts_with('/') ? plain : "*/" + plain;
  return fnmatch((anchored.ends_with('/') ? anchored + '*' : anchored).c_str(), whole.c_str(), 0) == 0;
}

std::vector<HintRule> parse_hint_rules(std::string_view text, std::vector<std::string>& complaints) {
  std::vector<HintRule> rules;
  for (; !text.empty(); skip_any(text, between_rules))
    rules.push_back(parse_rule(take_until(text, between_rules), complaints));
  return rules;
}

std::string_view trimmed(std::string_view text) {
  skip_any(text, spaces);
  return text.substr(0, text.find_last_not_of(spaces) + 1);
}

std::string normalised(std::string_view text) {
  std::string result(trimmed(text));
  for (char& letter : result)
    letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  return result;
}

}  // namespace typeflat::detail
