// String operations that the standard library lacks. Letter case means ASCII case.
#pragma once

#include <charconv>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>

namespace unskew {

/// Windows programs put this at the start of a UTF-8 file.
inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

[[nodiscard]] std::string_view trim(std::string_view text);
[[nodiscard]] std::string to_lower(std::string_view text);
[[nodiscard]] std::string to_upper(std::string_view text);
[[nodiscard]] bool equals_ignoring_case(std::string_view a, std::string_view b);
[[nodiscard]] std::string join(std::span<const std::string> items, std::string_view separator = ", ");
[[nodiscard]] std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

[[nodiscard]] inline auto lines_of(std::string_view text, char line_end = '\n') {
  return std::views::split(text, line_end) | std::views::transform([](auto line) { return std::string_view(line); });
}

/// Replaces each `%41` with its byte.
[[nodiscard]] std::string percent_decode(std::string_view text);

/// The first line of `text`, cut at a character boundary to `max_bytes` and marked if it was cut.
[[nodiscard]] std::string abbreviate(std::string_view text, size_t max_bytes);

/// Removes `prefix` if `text` starts with it, and says whether it did.
bool consume_prefix(std::string_view& text, std::string_view prefix);
bool consume_suffix(std::string_view& text, std::string_view suffix);

/// The number that the whole of `text` spells.
template <typename Number>
[[nodiscard]] std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const char* end = std::to_address(text.end());
  const auto result = std::from_chars(std::to_address(text.begin()), end, number);
  if (result.ec != std::errc{} || result.ptr != end) return std::nullopt;
  return number;
}

}  // namespace unskew
