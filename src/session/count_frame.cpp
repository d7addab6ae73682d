// Each sampled row is counted four times over, under a tag: by its key, by its key and slice of map tasks, by its hash
// bucket and by its slice. One aggregation does all four, and only its largest groups are collected. A row that is
// sampled with the chance 1/w counts as w rows (Horvitz and Thompson, 1952).
#include "session/count_frame.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "base/text.h"
#include "base/unicode.h"
#include "base/units.h"
#include "remedy/term/term.h"

namespace unskew {
namespace {

enum Tag : uint8_t { by_key, by_key_and_slice, by_bucket, by_slice };

/// After so many of a task's rows, the weight grows by one. A large input has enough rows in a sparser sample.
constexpr int64_t kRowsPerWeight = 2048, kRowsPerWeightIfLarge = 128;
constexpr int64_t kLargeBytes = 64 * kMiB;
constexpr int64_t kMaxWeight = 1000;
constexpr int64_t kMaxSlices = 2048;
constexpr size_t kMaxKeysWithSplits = 100;
/// With this many buckets for each partition, the counts also tell what more partitions would do.
constexpr int64_t kBucketsPerPartition = 8;

/// One row of the aggregation.
struct Group {
  int64_t tag = 0, place = 0, rows = 0, variance = 0, sampled = 0, bucket = 0, last_task = 0, least_hash = 0;
  int64_t null_rows = 0, blank_rows = 0, is_asked = 0;
  KeyText values;
};

Group read_group(const TextRow& row) {
  auto cell = row.begin();
  const auto next = [&] { return parse_number<int64_t>((cell++)->value_or("0")).value_or(0); };
  Group group{next(), next(), next(), next(), next(), next(), next(), next(), next(), next(), next()};
  std::ranges::transform(cell, row.end(), std::back_inserter(group.values), decode_cell);
  return group;
}

/// SQL's hash() ignores a collation, so only a real shuffle tells where such a key goes.
bool needs_shuffle(const std::vector<KeyColumn>& key) {
  return std::ranges::any_of(key, [](const KeyColumn& column) { return column.type.kind == TypeKind::other; });
}

/// The key's columns k0, k1, ..., with each row's weight, map task and whether its key was asked for.
Probe sampled_rows(const SparkFrame& frame, const std::vector<KeyColumn>& key, const CountOptions& options) {
  std::vector<std::string> columns = for_each_key_part(key, "{1} AS {0}");
  columns.append_range(std::array<std::string, 2>{"monotonically_increasing_id() AS id",
                                                  is_among_sql(key, options.also_count) + " AS asked"});
  const bool is_large = frame.is_scan && !frame.is_filtered && frame.estimated_bytes >= kLargeBytes;
  // The id is the task's number, and then 33 bits of the row's position in it.
  const std::string weight = options.sample_fraction
                                 ? std::to_string(std::max(1LL, std::llround(1 / *options.sample_fraction)))
                                 : fmt::format("least({}, 1 + (id & 8589934591) div {})", kMaxWeight,
                                               is_large ? kRowsPerWeightIfLarge : kRowsPerWeight);
  return frame.rows.select(columns)
      .select({"*", fmt::format("CAST(if(asked, 1, {}) AS bigint) AS w", weight), "shiftright(id, 33) AS task"})
      .where("pmod(hash(id), w) = 0");
}

Probe count_query(const Session& session, const SparkFrame& frame, const std::vector<KeyColumn>& key,
                  const CountOptions& options, int64_t buckets) {
  const std::vector<std::string> names = for_each_key_part(key, "{0}");
  Probe rows = sampled_rows(frame, key, options);
  // Each map task writes a file for every partition, which costs a laptop more than the count does.
  if (session.is_local) rows = rows.coalesce(session.cores);
  if (needs_shuffle(key)) rows = rows.repartition(buckets, names);
  const std::string bucket =
      needs_shuffle(key) ? "spark_partition_id()" : fmt::format("pmod(hash({}), {})", join(names), buckets);
  std::vector<std::string> blanks = {"false"};
  for (const auto& [name, column] : std::views::zip(names, key)) {
    if (column.type.kind == TypeKind::string) blanks.push_back(fmt::format("length(trim({})) = 0", name));
  }
  // A slice is a task's number cut to its seven leading bits, so there are few however many tasks there are.
  const std::string dropped_bits = "greatest(0, CAST(log2(task + 1) AS int) - 6)";
  rows = rows.select({"*", bucket + " AS bucket", fmt::format("xxhash64({}) AS hash", join(names)),
                      fmt::format("shiftleft(shiftright(task, {0}), {0}) AS slice", dropped_bits),
                      fmt::format("if({}, w, 0) AS nulls", join(for_each_key_part(key, "{0} IS NULL"), " OR ")),
                      fmt::format("if({}, w, 0) AS blanks", join(blanks, " OR "))})
             .select({"*", "explode(array(0, 1, 2, 3)) AS tag"});

  std::vector<std::string> groups = {"tag", "CASE tag WHEN 0 THEN 0 WHEN 2 THEN bucket ELSE slice END AS place"};
  groups.append_range(for_each_key_part(key, "if(tag < 2, {0}, NULL) AS {0}"));
  std::vector<std::string> results = {"tag",  "place", "n",     "variance", "sampled", "bucket",
                                      "task", "hash",  "nulls", "blanks",   "asked"};
  results.append_range(for_each_key_part(key, "hex(CAST({0} AS string))"));
  // At most 1 / min_share keys reach that share, and as many of their slices.
  const int64_t limit = buckets + kMaxSlices + std::ssize(options.also_count) + std::llround(2 / options.min_share);
  return rows
      .aggregate(groups, {"sum(w) AS n", "sum(w * (w - 1)) AS variance", "count(*) AS sampled", "max(bucket) AS bucket",
                          "max(task) AS task", "min(hash) AS hash", "sum(nulls) AS nulls", "sum(blanks) AS blanks",
                          "max(if(asked, 1, 0)) AS asked"})
      .top(limit, {"tag >= 2 OR (tag = 0 AND asked = 1)", "n"})
      .select(results);
}

/// The least hash of a bucket is exponential in the number of its keys, and this is the likeliest total.
int64_t estimate_distinct(std::span<const Group> filled, int64_t buckets) {
  auto exposure = static_cast<double>(buckets - std::ssize(filled));
  for (const Group& group : filled) exposure += 0.5 + std::ldexp(static_cast<double>(group.least_hash), -64);
  return std::llround(static_cast<double>(buckets * std::ssize(filled)) / std::max(exposure, 1e-12));
}

void add_partitions(std::span<const Group> filled, int64_t partitions, int64_t buckets, KeyProfile& profile) {
  for (int64_t count = partitions; count <= buckets; count *= 2) {
    std::vector<int64_t> rows(count);
    for (const Group& group : filled) rows[group.place % count] += group.rows;
    if (count == partitions) {
      profile.partition_rows = std::move(rows);
    } else {
      profile.with_more_partitions.push_back({count, std::ranges::max(rows)});
    }
  }
}

/// The rows of a key that were not collected with their slice are shared among the slices that it was not seen in.
std::vector<int64_t> rows_by_slice(const Group& key, std::span<const Group> cells, std::span<const Group> slices) {
  std::map<int64_t, int64_t> seen;
  int64_t unplaced = key.rows;
  for (const Group& cell : cells) {
    if (cell.values == key.values) unplaced -= seen[cell.place] = cell.rows;
  }
  int64_t room = 0;
  for (const Group& slice : slices) room += seen.contains(slice.place) ? 0 : slice.rows;
  std::vector<int64_t> rows;
  for (const Group& slice : slices)
    rows.push_back(seen.contains(slice.place) ? seen[slice.place] : scaled(unplaced, ratio(slice.rows, room)));
  return rows;
}

void add_keys(std::array<std::vector<Group>, 4>& groups, const CountOptions& options, KeyProfile& profile) {
  std::ranges::sort(groups[by_key], [](const Group& a, const Group& b) {
    return std::tie(b.rows, a.values) < std::tie(a.rows, b.values);
  });
  for (const Group& group : groups[by_key]) {
    HotKey key{.values = group.values, .rows = group.rows, .partition = group.bucket % options.partitions};
    if (profile.sample_fraction) key.rows_error = std::llround(std::ceil(1.96 * std::sqrt(group.variance)));
    if (static_cast<double>(key.rows) >= options.min_share * static_cast<double>(profile.rows)) {
      if (profile.hot_keys.size() < kMaxKeysWithSplits)
        key.split_rows = rows_by_slice(group, groups[by_key_and_slice], groups[by_slice]);
      profile.hot_keys.push_back(std::move(key));
    } else if (group.is_asked != 0 || (options.keeps_runners_up && key.rows_error < key.rows)) {
      profile.other_keys.push_back(std::move(key));
    }
  }
  for (const KeyText& values : options.also_count) {
    if (profile.find(values) == nullptr) profile.other_keys.push_back({.values = values});
  }
}

}  // namespace

std::vector<KeyColumn> describe_keys(const Session& session, const SparkFrame& frame, const std::vector<Expr>& keys) {
  std::vector<KeyColumn> described;
  for (const Expr& key : keys) {
    const std::vector<std::string> names = column_names_in({key});
    const NamedType& column = require_column(frame.columns, names.empty() ? key.text : names.front(), frame.names);
    const std::string sql = write_sql(term::given(key));
    const bool is_plain = key.kind == Expr::Kind::column;
    described.push_back(
        {column.name, sql, is_plain ? column.type : session.link.columns(frame.rows.select({sql})).at(0).type});
  }
  return described;
}

KeyProfile count_frame(const Session& session, const SparkFrame& frame, std::vector<KeyColumn> key,
                       const CountOptions& options) {
  const int64_t buckets =
      options.partitions * (options.partitions > 2000 || needs_shuffle(key) ? 1 : kBucketsPerPartition);
  std::array<std::vector<Group>, 4> groups;
  for (const TextRow& row : session.link.collect(count_query(session, frame, key, options, buckets))) {
    Group group = read_group(row);
    groups.at(group.tag).push_back(std::move(group));
  }
  KeyProfile profile{.key = std::move(key),
                     .time_zone = session.settings.time_zone,
                     .scans = 1,
                     .blank_rows = 0,
                     .min_share = options.min_share,
                     .columns = frame.columns,
                     .estimated_bytes = frame.estimated_bytes};
  int64_t sampled = 0;
  std::ranges::sort(groups[by_slice], {}, &Group::place);
  for (const Group& slice : groups[by_slice]) {
    profile.splits.push_back({slice.rows, slice.last_task - slice.place + 1});
    profile.rows += slice.rows;
    profile.null_rows += slice.null_rows;
    profile.blank_rows = profile.blank_rows.value_or(0) + slice.blank_rows;
    sampled += slice.sampled;
  }
  if (sampled < profile.rows) profile.sample_fraction = ratio(sampled, profile.rows);
  if (profile.rows == 0 && options.sample_fraction.value_or(1) < 1) profile.sample_fraction = options.sample_fraction;
  // A sample tells how many keys there are only if it has seen each of them often.
  const int64_t distinct = std::min(sampled, estimate_distinct(groups[by_bucket], buckets));
  if (!profile.sample_fraction || distinct * 100 <= sampled) profile.distinct_keys = distinct;
  add_partitions(groups[by_bucket], options.partitions, buckets, profile);
  add_keys(groups, options, profile);
  return profile;
}

std::vector<std::string> for_each_key_part(const std::vector<KeyColumn>& key, std::string_view pattern) {
  std::vector<std::string> parts;
  for (const auto& [index, column] : std::views::enumerate(key))
    parts.push_back(fmt::format(fmt::runtime(pattern), fmt::format("k{}", index), column.sql));
  return parts;
}

std::string is_among_sql(const std::vector<KeyColumn>& key, const std::vector<KeyText>& values) {
  if (values.empty()) return "false";
  std::vector<Term> columns;
  std::vector<DataType> types;
  for (const KeyColumn& column : key) {
    const bool is_atomic = column.type.is_atomic();
    columns.push_back(is_atomic ? term::typed_sql(column.sql)
                                : term::cast(term::typed_sql(column.sql), {TypeKind::string}));
    types.push_back(is_atomic ? column.type : DataType{TypeKind::string});
  }
  return write_sql({term::IsAmong{types, values}, columns});
}

std::optional<std::string> decode_cell(const std::optional<std::string>& digits) {
  return digits.and_then([](const std::string& text) { return from_hex(text); });
}

}  // namespace unskew
