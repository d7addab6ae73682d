#include "session/skim.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <ranges>

#include "base/text.h"
#include "base/units.h"
#include "session/count_frame.h"
#include "session/known_profile.h"

namespace unskew {
namespace {

constexpr int64_t kSampledBytes = kMiB;
/// An input of so few megabytes is read sooner by one task than shuffled.
constexpr uint64_t kLargestWeightOfOneTask = 16;

int64_t partitions_of(const Session& session) {
  return std::min(kMaxPartitions, session.settings.initial_shuffle_partitions());
}

/// `groups` is one partition with a row for each key: its columns k0, k1, ..., how often it was `seen`, the `n` rows
/// that this stands for, its last `task`, and whether it was `asked` for.
Skim summarize(const Session& session, const Probe& groups, const std::vector<KeyColumn>& key, size_t asked) {
  const std::string names = join(for_each_key_part(key, "{0}"));
  const std::string listed =
      fmt::format("collect_list(if(asked OR seen > {}, struct(asked, n, {}), NULL))", Skim::kHarmlessRepeats, names);
  std::vector<std::string> cells = {
      "string(seen)", "string(n)", "string(task + 1)", "string(col.n)",
      fmt::format("string(pmod(hash({}), {}))", join(for_each_key_part(key, "col.{0}")), partitions_of(session))};
  cells.append_range(for_each_key_part(key, "hex(string(col.{0}))"));
  const Probe summary =
      groups
          .select({"sum(seen) AS seen", "sum(n) AS n", "max(task) AS task",
                   fmt::format("slice(sort_array({}, false), 1, {}) AS keys", listed, Skim::kMaxKeys + asked)})
          .select({"seen", "n", "task", "explode_outer(keys)"})
          .select(cells);

  Skim skim;
  for (const TextRow& row : session.link.collect(summary)) {
    const auto number = [&](size_t i) { return parse_number<int64_t>(row.at(i).value_or("")).value_or(0); };
    skim = {number(0), number(1), number(2), std::move(skim.keys)};
    if (number(3) == 0) continue;
    skim.keys.push_back({.values = {std::from_range, row | std::views::drop(5) | std::views::transform(decode_cell)},
                         .rows = number(3),
                         .partition = number(4)});
  }
  return skim;
}

}  // namespace

double top_share_of_first_rows(const Session& session, const SparkFrame& frame, const std::vector<KeyColumn>& key,
                               int64_t rows) {
  const std::string hash = fmt::format("string(xxhash64({}))", join(for_each_key_part(key, "{1}")));
  const std::vector<TextRow> hashes = session.link.collect(frame.rows.select({hash}).limit(rows));
  std::map<TextRow, int64_t> counts;
  int64_t most = 0;
  for (const TextRow& each : hashes) most = std::max(most, ++counts[each]);
  return most > Skim::kHarmlessRepeats ? ratio(most, std::ssize(hashes)) : 0;
}

Skim skim_first_rows(const Session& session, const SparkFrame& frame, const std::vector<KeyColumn>& key, int64_t rows) {
  const Probe groups = frame.rows.select(for_each_key_part(key, "{1} AS {0}"))
                           .coalesce(1)
                           .limit(rows)
                           .aggregate(for_each_key_part(key, "{0}"), {"count(*) AS n"})
                           .select({"*", "n AS seen", "0 AS task", "false AS asked"});
  return summarize(session, groups, key, 0);
}

Skim skim_sample(const Session& session, const SparkFrame& frame, const std::vector<KeyColumn>& key,
                 const std::vector<KeyText>& asked) {
  const auto weight = std::bit_ceil<uint64_t>(frame.estimated_bytes.value_or(0) / kSampledBytes);
  std::vector<std::string> columns = for_each_key_part(key, "{1} AS {0}");
  columns.append_range(std::array<std::string, 3>{fmt::format("coalesce({}, false) AS asked", is_among_sql(key, asked)),
                                                  "spark_partition_id() AS task",
                                                  "hash(monotonically_increasing_id()) AS draw"});
  const Probe sample = frame.rows.select(columns).where(fmt::format("asked OR (draw & {}) = 0", weight - 1));
  const Probe groups = (weight <= kLargestWeightOfOneTask ? sample.coalesce(1) : in_few_tasks(session, sample))
                           .aggregate(for_each_key_part(key, "{0}"),
                                      {"count(*) AS seen", fmt::format("sum(if(asked, 1, {})) AS n", weight),
                                       "max(task) AS task", "max(asked) AS asked"});
  return summarize(session, groups.coalesce(1), key, asked.size());
}

KeyProfile rough_profile(const Session& session, const SparkFrame& frame, std::vector<KeyColumn> key,
                         const Skim& skim) {
  KeyProfile profile = assume_profile(session, frame, std::move(key), {});
  profile.scans = 1;
  profile.rows = skim.rows;
  profile.splits = {{skim.rows, std::max<int64_t>(1, skim.tasks)}};
  profile.shuffle_row_bytes = kMiB;
  profile.row_bytes = 8 * (1 + std::ssize(frame.columns));
  profile.hot_keys = skim.keys;
  std::ranges::stable_sort(profile.hot_keys, std::greater{}, &HotKey::rows);
  int64_t other_rows = skim.rows;
  for (const HotKey& hot : skim.keys) other_rows -= hot.rows;
  std::ranges::fill(profile.partition_rows, other_rows / partitions_of(session));
  for (const HotKey& hot : skim.keys) {
    profile.partition_rows.at(hot.partition) += hot.rows;
    profile.null_rows += has_null(hot.values) ? hot.rows : 0;
  }
  return profile;
}

}  // namespace unskew
