#include "session/glance.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "base/units.h"
#include "session/count_frame.h"
#include "spark/aqe.h"

namespace unskew {
namespace {

/// Below this, a whole count takes no longer.
constexpr int64_t kSmallestGlancedBytes = 32 * kMiB;
/// One task looks for the smaller side's first rows, and behind a filter it may have to read all of it.
constexpr int64_t kLargestFilteredSmallerSide = 128 * kMiB;
constexpr int64_t kLargerSideRows = 4000, kSmallerSideRows = 250'000;
constexpr int64_t kHarmlessRepeats = 4;

bool is_sized_scan(const SparkFrame& frame) { return frame.is_scan && frame.estimated_bytes; }

/// The share of the first rows that the commonest key has. They are counted here, which is quicker for a few.
double top_share_of(const Session& session, const SparkFrame& frame, const std::vector<KeyColumn>& key) {
  const std::string hash = fmt::format("string(xxhash64({}))", join(for_each_key_part(key, "{1}")));
  const std::vector<TextRow> hashes = session.link.collect(frame.rows.select({hash}).limit(kLargerSideRows));
  std::map<TextRow, int64_t> counts;
  int64_t most = 0;
  for (const TextRow& each : hashes) most = std::max(most, ++counts[each]);
  return most > kHarmlessRepeats ? ratio(most, std::ssize(hashes)) : 0;
}

bool repeats_a_key(const Session& session, const SparkFrame& frame, const std::vector<KeyColumn>& key) {
  const Probe most = frame.rows.select(for_each_key_part(key, "{1} AS {0}"))
                         .coalesce(1)
                         .limit(kSmallerSideRows)
                         .aggregate(for_each_key_part(key, "{0}"), {"count(*) AS n"})
                         .select({fmt::format("string(max(n) > {})", kHarmlessRepeats)});
  return session.link.collect(most).at(0).at(0) == "true";
}

}  // namespace

// First rows miss a key that is stored together elsewhere. So they are trusted only where AQE would split such a key.
std::optional<std::string> glance(const Session& session, const JoinQuery& query, std::span<const SparkFrame> sides,
                                  std::span<const std::vector<KeyColumn>> keys) {
  const Settings& settings = session.settings;
  const size_t larger = sides[0].estimated_bytes >= sides[1].estimated_bytes ? 0 : 1;
  const size_t smaller = 1 - larger;
  const int64_t bytes = sides[larger].estimated_bytes.value_or(0);
  const bool is_cheaper_than_a_count =
      std::ranges::all_of(sides, is_sized_scan) && bytes >= kSmallestGlancedBytes &&
      !(sides[smaller].is_filtered && sides[smaller].estimated_bytes > kLargestFilteredSmallerSide);
  const bool aqe_may_split = settings.adaptive && settings.skew_join &&
                             can_divide(query.type, larger == 0 ? Side::left : Side::right) &&
                             query.has_plain_shuffles && !query.partitioning_is_reused &&
                             settings.initial_shuffle_partitions() <= settings.max_accurate_partitions;
  if (!is_cheaper_than_a_count || !aqe_may_split) return std::nullopt;

  const double top_share = top_share_of(session, sides[larger], keys[larger]);
  const int64_t key_bytes = scaled(bytes, top_share);
  const int64_t partition_bytes = bytes / settings.initial_shuffle_partitions();
  const bool is_even = key_bytes < partition_bytes;
  // A filter may leave a key too small for AQE to split. One with all the first rows may lie in a single map task.
  const bool is_split =
      !sides[larger].is_filtered && top_share < 0.99 &&
      key_bytes > 2 * std::max(settings.advisory_bytes, skew_threshold_bytes(settings, partition_bytes));
  if ((!is_even && !is_split) || repeats_a_key(session, sides[smaller], keys[smaller])) return std::nullopt;
  return fmt::format("by the first rows of each side, {}; sample=1 counts them all",
                     is_even ? "no key is hot, and AQE would split one" : "AQE splits the hot partition");
}

}  // namespace unskew
