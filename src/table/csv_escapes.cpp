#include "table/csv_escapes.h"

namespace unskew {

bool uses_backslashes(std::string_view text, const CsvHeader& header) {
  if (header.is_sparks_own) return text.contains('\\');
  for (size_t at = text.find("\\\""); at != std::string_view::npos; at = text.find("\\\"", at + 2)) {
    const char next = at + 2 < text.size() ? text[at + 2] : '\n';
    if (next != header.separator && next != '\r' && next != '\n' && next != '"') return true;
  }
  return false;
}

UnescapedRows unescape_rows(std::string_view text, char separator) {
  UnescapedRows rows;
  rows.text.reserve(text.size());
  bool is_quoted = false;
  bool may_open = true;  // At the start of a cell, or halfway through a doubled quote.
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (is_quoted && (text.substr(at, 2) == R"(\")" || text.substr(at, 2) == R"(\\)")) {
      rows.text += text[++at] == '"' ? R"("")" : R"(\)";
      continue;
    }
    rows.text += c;
    const bool toggles = c == '"' && (is_quoted || may_open);
    is_quoted = is_quoted != toggles;
    const bool ends_row = !is_quoted && (c == '\n' || c == '\r');
    if (ends_row) rows.whole_bytes = at + 1;
    may_open = toggles || ends_row || c == separator;
  }
  return rows;
}

}  // namespace unskew
