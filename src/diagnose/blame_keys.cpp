#include "diagnose/blame_keys.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ranges>
#include <set>

#include "base/text.h"
#include "base/units.h"
#include "spark/hash.h"

namespace unskew {
namespace {

constexpr size_t kMaxBlamedKeys = 20;
/// A key with less than this much of the top key's load is not what the stage waits for.
constexpr double kMinShareOfTop = 0.1;

bool is_hashed(const ShuffledSide& side, const KeyProfile& profile) {
  return side.shuffle && side.shuffle->partitioning == Partitioning::hash &&
         side.shuffle->partitions == std::ssize(profile.partition_rows);
}

std::vector<int64_t> running_totals(const KeyProfile& profile) {
  std::vector<int64_t> totals = {0};
  std::inclusive_scan(profile.partition_rows.begin(), profile.partition_rows.end(), std::back_inserter(totals));
  return totals;
}

/// Whether some task read exactly the rows of the key's partition, with those of any neighbours that AQE packed in.
bool matches_a_task(const HotKey& key, const ShuffledSide& side, const KeyProfile& profile) {
  const std::vector<int64_t> totals = running_totals(profile);
  return std::ranges::any_of(side.tasks, [&](const TaskLoad& task) {
    if (side.keeps_partition_numbers)
      return task.partition == key.partition && task.rows == profile.partition_rows[key.partition];
    for (int64_t first = key.partition; first >= 0 && totals[key.partition + 1] - totals[first] <= task.rows; --first) {
      if (std::ranges::binary_search(totals, totals[first] + task.rows)) return true;
    }
    return false;
  });
}

/// Whether the key's own task finished without standing out, so that the key was not hot when the job ran.
bool is_refuted(const HotKey& key, const ShuffledSide& side) {
  const auto task = std::ranges::find(side.tasks, key.partition, &TaskLoad::partition);
  if (!side.keeps_partition_numbers || task == side.tasks.end() || !side.bytes || !side.shuffle) return false;
  return ratio(task->bytes, *side.bytes) * static_cast<double>(side.shuffle->partitions) < 1.5;
}

Evidence weigh(const HotKey& key, const ShuffledSide& side, const CountedSide& counted) {
  const KeyProfile& profile = counted.profile;
  if (profile.sample_fraction) return Evidence::likely;
  if (!side.origin.is_aggregated && is_hashed(side, profile) && matches_a_task(key, side, profile))
    return Evidence::confirmed;
  if (!counted.unreproduced_steps.empty()) return Evidence::likely;
  if (side.origin.is_aggregated) {
    // Rows were merged on the way, but a list or a percentile still grows with them.
    const auto has_its_bytes = [&](const TaskLoad& task) {
      const double proportion = ratio(task.bytes, side.bytes.value_or(0)) / ratio(key.rows, profile.rows);
      return proportion >= 0.25 && proportion <= 2 &&
             (!side.keeps_partition_numbers || task.partition == key.partition);
    };
    return side.scanned_rows == profile.rows && std::ranges::any_of(side.tasks, has_its_bytes) ? Evidence::confirmed
                                                                                               : Evidence::likely;
  }
  if (side.rows != profile.rows) return Evidence::likely;
  // The key's task never finished, or a range decided its rows. Either way, only it can hold them.
  int64_t unread_rows = profile.rows;
  for (const TaskLoad& task : side.tasks) unread_rows -= task.rows;
  const auto could_hold_it = [&](const TaskLoad& task) { return task.rows >= key.rows && task.rows <= 2 * key.rows; };
  const bool is_held =
      unread_rows >= key.rows || (!is_hashed(side, profile) && std::ranges::any_of(side.tasks, could_hold_it));
  return is_held ? Evidence::confirmed : Evidence::likely;
}

std::string why_unconfirmed(const ShuffledSide& side, const CountedSide& counted) {
  const KeyProfile& profile = counted.profile;
  if (profile.sample_fraction) return "the counts are estimates from a sample";
  if (!counted.unreproduced_steps.empty()) {
    return fmt::format("the counts are those at the scan, without the effect of {}",
                       join(counted.unreproduced_steps, " and "));
  }
  const std::optional<int64_t> then = side.origin.is_aggregated ? side.scanned_rows : side.rows;
  if (then && then != profile.rows) {
    return fmt::format("the data has changed: the job had {} here, and now there are {}", unskew::counted(*then, "row"),
                       format_exact(profile.rows));
  }
  if (!side.shuffle) return "this side is not shuffled, so no task's rows can be matched with the counts";
  return "no task's rows match the counts, so the data may have changed since the run";
}

const TaskLoad* slow_task_of(const Finding& finding, const ShuffledSide& side) {
  const auto task = std::ranges::find(side.tasks, finding.task, &TaskLoad::partition);
  return task == side.tasks.end() ? nullptr : &*task;
}

}  // namespace

Blame blame_hot_keys(const ShuffledSide& side, const CountedSide& counted) {
  const KeyProfile& profile = counted.profile;
  const bool has_partitions = is_hashed(side, profile);
  Blame blame;
  for (const HotKey& key : profile.hot_keys | std::views::take(kMaxBlamedKeys)) {
    const bool stands_out =
        key.rows * std::ssize(profile.partition_rows) >= 2 * profile.rows || 2 * key.rows >= profile.rows;
    if (!stands_out || ratio(key.rows, profile.hot_keys.front().rows) < kMinShareOfTop) break;
    if (has_partitions && is_refuted(key, side)) continue;
    blame.keys.push_back({.values = key.values,
                          .types = profile.key_types(),
                          .rows = key.rows,
                          .share = ratio(key.rows, profile.rows),
                          .partition = has_partitions ? std::optional(key.partition) : std::nullopt,
                          .evidence = weigh(key, side, counted),
                          .side = side.side});
  }
  if (blame.keys.empty()) {
    const bool is_reproduced =
        counted.unreproduced_steps.empty() && side.rows == profile.rows &&
        std::ranges::contains(side.tasks, std::ranges::max(profile.partition_rows), &TaskLoad::rows);
    blame.note = is_reproduced
                     ? "no one key has the rows to explain it: several share the partition, or their rows are large"
                     : "no key in the data explains it; " + why_unconfirmed(side, counted);
  } else if (std::ranges::contains(blame.keys, Evidence::likely, &BlamedKey::evidence)) {
    blame.note = why_unconfirmed(side, counted);
  }
  return blame;
}

Blame blame_exploding_keys(const Finding& finding, const CountedSide& left, const CountedSide& right) {
  std::set<KeyText> candidates;
  for (const CountedSide* side : {&left, &right})
    candidates.insert_range(side->profile.hot_keys | std::views::transform(&HotKey::values));
  Blame blame;
  for (const KeyText& values : candidates) {
    const HotKey* on_left = left.profile.find(values);
    const HotKey* on_right = right.profile.find(values);
    if (on_left == nullptr || on_right == nullptr || has_null(values)) continue;
    const int64_t pairs = scaled(on_left->rows, static_cast<double>(on_right->rows));
    const double explained = ratio(pairs, finding.output_rows);
    if (explained < kMinShareOfTop) continue;
    const bool is_exact = left.unreproduced_steps.empty() && right.unreproduced_steps.empty() &&
                          !left.profile.sample_fraction && !right.profile.sample_fraction;
    blame.keys.push_back(
        {.values = values,
         .types = left.profile.key_types(),
         .rows = pairs,
         .partition =
             is_hashed(finding.inputs.front(), left.profile) ? std::optional(on_left->partition) : std::nullopt,
         .evidence = is_exact && explained >= 0.5 && explained <= 1 ? Evidence::confirmed : Evidence::likely,
         .side = Side::both,
         .left_rows = on_left->rows,
         .right_rows = on_right->rows});
  }
  std::ranges::stable_sort(blame.keys, std::greater{}, &BlamedKey::rows);
  blame.keys.resize(std::min(blame.keys.size(), kMaxBlamedKeys));
  if (blame.keys.empty()) {
    blame.note = "no one key in the data has a tenth of the slow task's output";
  } else if (blame.keys.front().evidence != Evidence::confirmed) {
    blame.note =
        fmt::format("the slow task put out {}, which the counts do not reproduce", counted(finding.output_rows, "row"));
  }
  return blame;
}

std::optional<BlamedKey> guess_null(const Finding& finding, const ShuffledSide& side) {
  if (!side.keeps_partition_numbers || !side.shuffle || side.shuffle->partitioning != Partitioning::hash ||
      side.shuffle->partitions < 2) {
    return std::nullopt;
  }
  const int64_t partition = partition_of(kHashSeed, side.shuffle->partitions);
  const auto drops_nulls = [](const ScanBranch& branch) {
    return std::ranges::any_of(branch.filters, [&](const Expr& filter) {
      return filter.is(Expr::Kind::call, "isnotnull") &&
             std::ranges::contains(columns_in(branch.keys), filter.args.at(0));
    });
  };
  if (finding.task != partition || std::ranges::any_of(side.origin.branches, drops_nulls)) return std::nullopt;
  return BlamedKey{.values = KeyText(side.keys.size()),
                   .types = std::vector<DataType>(side.keys.size()),
                   .partition = partition,
                   .side = side.side};
}

std::optional<PartitionRange> partitions_of_task(const Finding& finding, const CountedSide& left,
                                                 const CountedSide& right) {
  const TaskLoad* left_task = slow_task_of(finding, finding.inputs.front());
  const TaskLoad* right_task = slow_task_of(finding, finding.inputs.back());
  if (left_task == nullptr || right_task == nullptr || !is_hashed(finding.inputs.front(), left.profile) ||
      !is_hashed(finding.inputs.back(), right.profile)) {
    return std::nullopt;
  }
  if (finding.inputs.front().keeps_partition_numbers) return PartitionRange{left_task->partition, left_task->partition};
  const std::vector<int64_t> left_totals = running_totals(left.profile);
  const std::vector<int64_t> right_totals = running_totals(right.profile);
  for (int64_t first = 0; first + 1 < std::ssize(left_totals); ++first) {
    for (const int64_t& total : std::ranges::equal_range(left_totals, left_totals[first] + left_task->rows)) {
      const int64_t end = &total - left_totals.data();
      if (right_totals[end] - right_totals[first] == right_task->rows) return PartitionRange{first, end - 1};
    }
  }
  return std::nullopt;
}

}  // namespace unskew
