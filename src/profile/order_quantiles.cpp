#include "profile/order_quantiles.h"

#include <algorithm>
#include <ranges>

#include "base/parallel.h"
#include "profile/hash_columns.h"
#include "profile/watch_list.h"
#include "spark/cast.h"
#include "spark/hash.h"
#include "spark/value_text.h"

namespace unskew {
namespace {

constexpr int64_t kSampleRows = 50'000;
constexpr size_t kQuantiles = 1024;

struct OrderSampler {
  std::vector<Value> values;
  std::vector<uint32_t> hashes;
  int64_t rows_to_skip = 0;
};

}  // namespace

std::span<const HotKey> leading_keys(const KeyProfile& profile) {
  const auto is_small = [&](const HotKey& key) { return key.rows * 10 < profile.hot_keys.front().rows; };
  return {profile.hot_keys.begin(), std::ranges::find_if(profile.hot_keys, is_small)};
}

void require_ranges(const NamedType& column) {
  if (!column.type.is_atomic())
    throw Error("'{}' is {}, which cannot be cut into ranges", column.name, name_of(column.type));
}

OrderProfile summarize_order(NamedType column, std::vector<Value> values, const TimeZone& zone) {
  OrderProfile order{std::move(column)};
  const int64_t sampled = std::ssize(values);
  order.null_share = ratio(static_cast<int64_t>(std::erase_if(values, is_null)), sampled);
  std::ranges::sort(values,
                    [&](const Value& a, const Value& b) { return std::is_lt(compare(a, b, order.column.type)); });
  const size_t count = std::min(kQuantiles, values.size());
  for (size_t i = 0; i < count; ++i)
    order.quantiles.push_back(format_value(values[i * values.size() / count], order.column.type, zone).value_or(""));
  return order;
}

OrderProfile profile_order(const KeyInput& input, std::span<const Key> hot_keys, const KeyProfile& profile,
                           const std::string& column) {
  const KeyReader& reader = input.readers().front();
  const size_t index = reader.table().column_index(column);
  const NamedType ordered{reader.table().columns[index].name, reader.table().columns[index].type};
  require_ranges(ordered);

  WatchList watched(reader.key_types(), Buckets(4096));
  int64_t rows = 0;
  for (const auto& [key, hot] : std::views::zip(hot_keys, leading_keys(profile))) {
    watched.watch(key);
    rows += hot.rows;
  }
  if (rows == 0) return {ordered};

  // Each piece starts at a row of its own, so the sample does not depend on which thread reads which.
  const int64_t stride = divide_up(rows, kSampleRows);
  std::vector<OrderSampler> samplers(core_count());
  const auto start_piece = [&](const PiecePlace& place) {
    samplers[place.worker].rows_to_skip =
        hash_int64(static_cast<int64_t>(place.index), static_cast<uint32_t>(place.file)) % stride;
    return PieceChoice::read;
  };
  reader.read({.columns = {index}, .workers = samplers.size(), .choose = start_piece},
              [&](const Batch& batch, const PiecePlace& place) {
                OrderSampler& sampler = samplers[place.worker];
                hash_rows(batch, watched.types(), sampler.hashes);
                for (size_t row = 0; row < batch.rows; ++row) {
                  if (!watched.find(batch, row, sampler.hashes[row]) || sampler.rows_to_skip-- > 0) continue;
                  sampler.values.push_back(batch.columns.back().at(row));
                  sampler.rows_to_skip = stride - 1;
                }
                return true;
              });

  std::vector<Value> values(std::from_range, samplers | std::views::transform(&OrderSampler::values) |
                                                 std::views::join | std::views::as_rvalue);
  return summarize_order(ordered, std::move(values), reader.table().zone);
}

}  // namespace unskew
