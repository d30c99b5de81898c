#pragma once

#include <string>
#include <vector>

namespace typeflat::detail {

/// Hints for the files whose names match a pattern.
struct HintRule {
  std::string pattern;  ///< Empty for all files.
  std::vector<std::pair<std::string, std::string>> hints;

  /// A pattern without a slash is for the last part of the name. One with a slash is for the absolute path,
  /// or for its end.
  [[nodiscard]] bool matches(const std::string& name) const;
};

/// Reads rules of the form `[PATTERN:] KEY=VALUE, ...`, one a line or with semicolons between them. What it
/// cannot read is left out, with a sentence in `complaints`.
std::vector<HintRule> parse_hint_rules(std::string_view text, std::vector<std::string>& complaints);

/// Without spaces at its ends.
std::string_view trimmed(std::string_view text);
/// Trimmed, and in lower case.
std::string normalised(std::string_view text);

}  // namespace typeflat::detail
