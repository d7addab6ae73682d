#include "profile/salt_columns.h"

#include <algorithm>
#include <unordered_map>

#include "base/units.h"
#include "profile/frequent_keys.h"
#include "profile/row_size.h"

namespace unskew {
namespace {

constexpr size_t kMaxSaltColumns = 4;
constexpr size_t kKeysConsidered = 8;
/// A salt that leaves less of a key together is as good as any.
constexpr double kGoodShare = 0.002;

double width_of(std::span<const Row> rows, size_t column) {
  int64_t bytes = 0;
  for (const Row& row : rows) bytes += unsafe_value_bytes(row[column]);
  return ratio(bytes, std::ssize(rows));
}

}  // namespace

double top_share(std::span<const Row> rows, std::span<const size_t> columns) {
  std::unordered_map<size_t, int64_t> counts;
  int64_t most = 0;
  Key values(columns.size());
  for (const Row& row : rows) {
    std::ranges::transform(columns, values.begin(), [&](size_t column) { return row[column]; });
    most = std::max(most, ++counts[KeyHasher()(values)]);
  }
  return most <= 1 ? 0 : ratio(most, std::ssize(rows));
}

std::vector<size_t> choose_salt_columns(const RowSample& sample, std::span<const std::string> excluded) {
  std::vector<std::span<const Row>> groups;
  for (const std::vector<Row>& rows : sample.hot_rows) {
    if (rows.size() > 1 && groups.size() < kKeysConsidered) groups.emplace_back(rows);
  }
  if (groups.empty()) groups.emplace_back(sample.cold_rows);
  const auto lumpiness = [&](std::span<const size_t> columns) {
    double sum = 0;
    for (const std::span<const Row> rows : groups) sum += std::max(top_share(rows, columns), kGoodShare);
    return sum;
  };

  std::vector<size_t> chosen;
  while (chosen.size() < kMaxSaltColumns) {
    const double to_beat = lumpiness(chosen);
    std::optional<std::tuple<double, bool, double, size_t>> best;
    chosen.emplace_back();
    for (size_t column = 0; column < sample.columns.size(); ++column) {
      const auto& [name, type] = sample.columns[column];
      if (!type.is_atomic() || std::ranges::contains(excluded, name)) continue;
      chosen.back() = column;
      // A float that was computed may differ in its last bits when Spark computes it again.
      const std::tuple merit(lumpiness(chosen), type.is_floating(), width_of(groups.front(), column), column);
      if (!best || merit < *best) best = merit;
    }
    chosen.pop_back();
    if (!best || std::get<0>(*best) > to_beat - kGoodShare) break;
    chosen.push_back(std::get<3>(*best));
  }
  return chosen;
}

}  // namespace unskew
