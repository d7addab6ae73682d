// Spark's CSV escapes a quote as `\"` and a backslash as `\\`, but only inside quotes. Arrow's escapes apply
// everywhere, and would drop the backslash of `CORP\bob`. So such text is rewritten with doubled quotes before Arrow
// sees it.
#pragma once

#include <string>
#include <string_view>

#include "table/csv_header.h"

namespace unskew {

/// Spreadsheets double a quote, so in their files `\"` can only end a cell.
[[nodiscard]] bool uses_backslashes(std::string_view text, const CsvHeader& header);

struct UnescapedRows {
  std::string text;
  size_t whole_bytes = 0;  ///< Of the original, up to the last line break outside quotes.
};

[[nodiscard]] UnescapedRows unescape_rows(std::string_view text, char separator);

}  // namespace unskew
