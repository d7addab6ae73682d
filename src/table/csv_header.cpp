#include "table/csv_header.h"

#include <arrow/csv/parser.h>
#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "base/text.h"
#include "io/arrow_status.h"

namespace unskew {
namespace {

constexpr size_t kMaxTitleRows = 30;

struct Row {
  std::vector<std::string> cells;
  size_t end = 0;
  bool is_padded = false;

  [[nodiscard]] int64_t filled() const { return std::ssize(cells) - std::ranges::count(cells, ""); }
};

/// The first rows that hold anything.
std::vector<Row> first_rows(std::string_view head, char separator) {
  auto options = arrow::csv::ParseOptions::Defaults();
  options.delimiter = separator;
  options.newlines_in_values = true;
  std::vector<Row> rows;
  for (size_t at = head.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0; rows.size() < kMaxTitleRows;) {
    arrow::csv::BlockParser parser(options, /*num_cols=*/-1, /*first_row=*/-1, /*max_num_rows=*/1);
    at = std::min(head.find_first_not_of("\r\n", at), head.size());
    uint32_t size = 0;
    if (!parser.ParseFinal(head.substr(at), &size).ok() || parser.num_rows() == 0) break;
    at += size;
    Row row{.end = at};
    check(parser.VisitLastRow([&](const uint8_t* data, uint32_t length, bool /*quoted*/) {
      row.is_padded |= row.cells.emplace_back(trim(std::string(data, data + length))).size() < length;
      return arrow::Status::OK();
    }));
    if (row.filled() > 0) rows.push_back(std::move(row));
  }
  return rows;
}

int64_t names_found(const Row& row, std::span<const std::string> wanted) {
  return std::ranges::count_if(wanted, [&](const std::string& name) {
    return std::ranges::any_of(row.cells, [&](const std::string& cell) { return equals_ignoring_case(cell, name); });
  });
}

bool is_positional(std::string_view name) { return consume_prefix(name, "_c") && parse_number<uint32_t>(name); }

}  // namespace

CsvHeader find_csv_header(std::string_view head, std::span<const std::string> wanted) {
  CsvHeader best;
  std::tuple<int64_t, int64_t, size_t> best_merit{-1, 0, 0};
  for (const char separator : {',', ';', '\t', '|'}) {
    const std::vector<Row> rows = first_rows(head, separator);
    int64_t fullest = 0;
    for (const Row& row : rows) {
      if (row.filled() <= fullest) continue;
      fullest = row.filled();
      // The right separator gives the rows below as many cells as the header has.
      const auto is_as_wide = [&](const Row& other) { return other.cells.size() == row.cells.size(); };
      const int64_t support = row.cells.size() > 1 ? std::ranges::count_if(rows, is_as_wide) : 0;
      const std::tuple merit(names_found(row, wanted), support, row.cells.size());
      if (merit <= best_merit) continue;
      best_merit = merit;
      best = {.separator = separator,
              .names = row.cells,
              .end = row.end,
              .has_title = &row != rows.data(),
              .has_padded_names = row.is_padded};
    }
  }
  if (std::get<0>(best_merit) == 0 && std::ranges::any_of(wanted, is_positional)) {
    best = {.separator = best.separator, .names = std::vector<std::string>(best.names.size())};
  }
  for (size_t i = 0; i < best.names.size(); ++i) {
    if (best.names[i].empty()) best.names[i] = fmt::format("_c{}", i);
  }
  return best;
}

}  // namespace unskew
