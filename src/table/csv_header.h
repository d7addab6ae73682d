// Finds the separator and the header of a CSV file, below whatever title it has.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace unskew {

struct CsvHeader {
  char separator = ',';
  std::vector<std::string> names;
  size_t end = 0;  ///< Where the rows start.
  bool has_title = false;
  bool is_sparks_own = false;  ///< It is written as Spark writes, so a backslash escapes a quote.
  bool has_padded_names = false;
};

/// The header is the first row that names the `wanted` columns and has only shorter rows above it. If none does, it is
/// the first of the fullest rows. Asking for Spark's `_c0`, `_c1`, ... says that there is no header.
[[nodiscard]] CsvHeader find_csv_header(std::string_view head, std::span<const std::string> wanted);

}  // namespace unskew
