// Finding things in plan text outside of brackets. Plans quote nothing, so brackets are all the structure there is.
#pragma once

#include <string_view>
#include <vector>

namespace unskew {

constexpr size_t kNowhere = std::string_view::npos;

/// Where `needle` first occurs outside every (), [] and {}, or kNowhere.
[[nodiscard]] size_t find_outside_brackets(std::string_view text, std::string_view needle);

/// The trimmed pieces between the commas that lie outside brackets. Blank text has none.
[[nodiscard]] std::vector<std::string_view> split_list(std::string_view text);

/// Where the bracket that opens at `open` closes, or kNowhere.
[[nodiscard]] size_t find_closing_bracket(std::string_view text, size_t open);

/// What lies in the brackets that open at the end of the first `opening`, such as "keys=[". Empty if there are none.
[[nodiscard]] std::string_view bracketed_after(std::string_view text, std::string_view opening);

}  // namespace unskew
