#include "profile/profile_keys.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "base/text.h"
#include "expr/sql_text.h"
#include "expr/to_sql.h"
#include "profile/count_keys.h"
#include "profile/input_audit.h"
#include "profile/order_quantiles.h"
#include "profile/row_shape.h"
#include "spark/hash.h"
#include "spark/key_text.h"

namespace unskew {
namespace {

/// Bounds the counts for each key and slice, which every thread holds.
constexpr double kMaxCountsPerThread = 500'000;
constexpr size_t kMaxSlices = 256;
constexpr size_t kMaxKeysWithSplits = 100;
constexpr int64_t kMinSamplePieces = 16;

/// Scales a sample's counts up to the whole input, and leaves exact ones as they are.
class Estimator {
 public:
  Estimator(const Coverage& coverage, bool is_sampled)
      : coverage_(coverage),
        read_size_(std::reduce(coverage.size_by_slice.begin(), coverage.size_by_slice.end())),
        is_sampled_(is_sampled) {}

  [[nodiscard]] double fraction() const { return ratio(read_size_, coverage_.whole_size); }
  [[nodiscard]] int64_t scale(int64_t rows) const {
    return is_sampled_ ? std::llround(static_cast<double>(rows) / fraction()) : rows;
  }

  /// The ratio estimator's 95% interval, from how the sample's groups differ. So it is wide for clustered rows.
  [[nodiscard]] int64_t error(std::span<const int64_t> rows_by_group) const {
    constexpr double kStudentT = 2.13;
    const double density = ratio(std::reduce(rows_by_group.begin(), rows_by_group.end()), read_size_);
    double squares = 0;
    for (const auto [rows, size] : std::views::zip(rows_by_group, coverage_.size_by_slice)) {
      squares += std::pow(static_cast<double>(rows) - (density * static_cast<double>(size)), 2);
    }
    const double variance =
        squares * ratio(std::ssize(rows_by_group), std::ssize(rows_by_group) - 1) * (1 - fraction());
    return std::llround(std::ceil(kStudentT * std::sqrt(variance) / fraction()));
  }

 private:
  const Coverage& coverage_;
  int64_t read_size_;
  bool is_sampled_;
};

std::vector<KeyColumn> describe_key_columns(const KeyReader& reader) {
  std::vector<KeyColumn> columns;
  for (const auto& [expr, type] : std::views::zip(reader.key_exprs(), reader.key_types())) {
    const TableColumn& column = reader.table().columns[reader.table().column_index(table_columns_in({expr}).at(0))];
    const auto write = [&](const Expr& named) {
      return equals_ignoring_case(named.text, column.name) ? sql_path(column.path) : sql_name(named.text);
    };
    columns.push_back({column.name, to_sql(expr, {}, write).value_or(column.name), type});
  }
  return columns;
}

struct FoundKey {
  HotKey hot;
  Key key;
};

FoundKey describe_watched(const KeyCounts& counts, size_t index, const KeyProfile& profile, const Estimator& estimator,
                          const TimeZone& zone) {
  const Key& key = counts.watched->key(index);
  HotKey hot{.values = format_key(key, counts.watched->types(), zone),
             .rows = estimator.scale(counts.rows_of(index)),
             .partition = partition_of(counts.watched->hash(index), std::ssize(profile.partition_rows))};
  for (const std::vector<int64_t>& slice : counts.tally.watched_rows) hot.split_rows.push_back(slice[index]);
  if (profile.sample_fraction) hot.rows_error = estimator.error(std::exchange(hot.split_rows, {}));
  return {std::move(hot), key};
}

void add_totals(const KeyInput& input, const KeyCounts& counts, const Estimator& estimator, int64_t partitions,
                KeyProfile& profile) {
  profile.rows = estimator.scale(counts.rows());
  profile.null_rows = estimator.scale(counts.tally.null_rows);
  profile.blank_rows = estimator.scale(counts.tally.blank_rows);
  for (const int64_t rows : counts.partition_rows(partitions)) profile.partition_rows.push_back(estimator.scale(rows));
  for (int64_t more = 2 * partitions; more <= std::min<int64_t>(8 * partitions, counts.watched->buckets().count());
       more *= 2) {
    profile.with_more_partitions.push_back({more, estimator.scale(std::ranges::max(counts.partition_rows(more)))});
  }
  // A sample tells how many keys there are only if it has seen each of them often.
  const int64_t distinct = std::min(counts.tally.distinct.estimate(), counts.rows());
  if (!input.is_sampled() || distinct * 100 <= counts.rows()) profile.distinct_keys = distinct;
  if (input.is_sampled()) return;
  for (const int64_t rows : counts.tally.slice_rows) profile.splits.push_back({rows, input.task_count() == 0 ? 1 : 0});
  for (size_t task = 0; task < input.task_count(); ++task) ++profile.splits[input.slice_of_task(task)].tasks;
}

}  // namespace

void validate(const ProfileOptions& options) {
  if (options.settings.shuffle_partitions < 1 || options.settings.shuffle_partitions > kMaxPartitions) {
    throw Error("the number of partitions must be from 1 to {}", format_exact(kMaxPartitions));
  }
  if (!(options.min_share >= kSmallestMinShare) || options.min_share > 1)
    throw Error("--min-share must be from {:.5f} to 1", kSmallestMinShare);
  if (const double fraction = options.sample_fraction.value_or(1); !(fraction > 0) || fraction > 1) {
    throw Error("--sample must be above 0 and at most 1, as 0.1 and 10% are");
  }
}

KeyProfile profile_keys(KeyReaders readers, const ProfileOptions& options) {
  validate(options);
  const std::vector<DataType> types = readers.front().key_types();
  const TimeZone zone(options.settings.time_zone);
  std::vector<Key> also;
  for (const KeyText& values : options.also_count) {
    if (auto key = parse_key(values, types, zone)) also.push_back(std::move(*key));
  }

  const auto max_slices =
      static_cast<size_t>(std::clamp<double>(kMaxCountsPerThread * options.min_share / 4, 1, kMaxSlices));
  const KeyInput input(readers, options.settings, options.cores, max_slices,
                       options.sample_fraction == 1 ? std::nullopt : options.sample_fraction);
  const KeyCounts counts =
      count_keys(input, options.settings.shuffle_partitions, options.min_share, also, options.progress);
  if (input.is_sampled() && counts.coverage.piece_count < kMinSamplePieces) {
    ProfileOptions whole = options;
    whole.sample_fraction.reset();
    KeyProfile profile = profile_keys(readers, whole);
    profile.warnings.emplace_back("the input has too few parts to sample, so all of it was read");
    return profile;
  }

  const Estimator estimator(counts.coverage, input.is_sampled());
  KeyProfile profile{.key = describe_key_columns(readers.front()),
                     .time_zone = options.settings.time_zone,
                     .scans = counts.scans,
                     .min_share = options.min_share};
  for (const KeyReader& reader : readers) profile.sources.append_range(reader.table().paths);
  if (input.is_sampled()) profile.sample_fraction = estimator.fraction();
  add_totals(input, counts, estimator, options.settings.shuffle_partitions, profile);
  profile.input = audit_input(input, profile.splits, options.settings);

  const int64_t min_rows = rows_for_share(counts.rows(), options.min_share);
  std::vector<FoundKey> found;
  for (size_t index = 0; index < counts.watched->size(); ++index) {
    if (counts.rows_of(index) >= min_rows) found.push_back(describe_watched(counts, index, profile, estimator, zone));
  }
  std::ranges::sort(found, [](const FoundKey& a, const FoundKey& b) {
    return std::tie(b.hot.rows, a.key) < std::tie(a.hot.rows, b.key);
  });
  std::vector<Key> keys;
  for (auto& [hot, key] : found) {
    if (keys.size() >= kMaxKeysWithSplits) hot.split_rows.clear();
    keys.push_back(std::move(key));
    profile.hot_keys.push_back(std::move(hot));
  }
  for (const Key& key : also) {
    const size_t index = counts.watched->find(key).value_or(0);
    // A sample that missed a key has not shown that it is absent.
    if (counts.rows_of(index) >= min_rows || (input.is_sampled() && counts.rows_of(index) == 0)) continue;
    profile.other_keys.push_back(describe_watched(counts, index, profile, estimator, zone).hot);
    profile.other_keys.back().split_rows.clear();
  }
  add_row_shape(input, keys, options.columns, profile);
  if (!options.order_column.empty()) profile.order = profile_order(input, keys, profile, options.order_column);
  return profile;
}

}  // namespace unskew
