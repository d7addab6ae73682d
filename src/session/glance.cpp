#include "session/glance.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/units.h"
#include "session/skim.h"
#include "spark/aqe.h"

namespace unskew {
namespace {

/// Below this, a whole count takes no longer.
constexpr int64_t kSmallestGlancedBytes = 32 * kMiB;
/// One task looks for the smaller side's first rows, and behind a filter it may have to read all of it.
constexpr int64_t kLargestFilteredSmallerSide = 128 * kMiB;
constexpr int64_t kLargerSideRows = 4000, kSmallerSideRows = 250'000;
/// A key with more of the rows is likely to be worth a remedy.
constexpr double kLargestSampledShare = 0.15;
/// With these, a key that a count would list is seen about ten times.
constexpr int64_t kFewestSampledRows = 10'000;

bool is_sized_scan(const SparkFrame& frame) { return frame.is_scan && frame.estimated_bytes; }

std::vector<KeyText> values_in(const Skim& skim) {
  return {std::from_range, skim.keys | std::views::transform(&HotKey::values)};
}

}  // namespace

Glance::Glance(const Session& session, std::span<const SparkFrame> frames, std::span<const std::vector<KeyColumn>> keys)
    : session_(session),
      frames_(frames),
      keys_(keys),
      larger_(frames.front().estimated_bytes >= frames.back().estimated_bytes ? 0 : 1),
      smaller_(frames.size() - 1 - larger_),
      bytes_(frames[larger_].estimated_bytes.value_or(0)),
      is_worthwhile_(std::ranges::all_of(frames, is_sized_scan) && bytes_ >= kSmallestGlancedBytes) {}

/// First rows miss a key that is stored together elsewhere. So they are trusted only where AQE would split such a key.
std::optional<std::string> Glance::why_aqe_copes(const JoinQuery& query) {
  const Settings& settings = session_.settings;
  const bool aqe_may_split = settings.adaptive && settings.skew_join &&
                             can_divide(query.type, larger_ == 0 ? Side::left : Side::right) &&
                             query.has_plain_shuffles && !query.partitioning_is_reused &&
                             settings.initial_shuffle_partitions() <= settings.max_accurate_partitions;
  const SparkFrame& other = frames_[smaller_];
  if (!is_worthwhile_ || !aqe_may_split || (other.is_filtered && other.estimated_bytes > kLargestFilteredSmallerSide))
    return std::nullopt;

  const int64_t key_bytes = scaled(bytes_, top_share());
  const int64_t partition_bytes = bytes_ / settings.initial_shuffle_partitions();
  const bool is_even = key_bytes < partition_bytes;
  // A filter may leave a key too small for AQE to split. One with all the first rows may lie in a single map task.
  const bool is_split =
      !frames_[larger_].is_filtered && top_share() < 0.99 &&
      key_bytes > 2 * std::max(settings.advisory_bytes, skew_threshold_bytes(settings, partition_bytes));
  if (!is_even && !is_split) return std::nullopt;
  repeated_keys_ = values_in(skim_first_rows(session_, other, keys_[smaller_], kSmallerSideRows));
  if (!repeated_keys_.empty()) return std::nullopt;
  return fmt::format("by the first rows of each side, {}; sample=1 counts them all",
                     is_even ? "no key is hot, and AQE would split one" : "AQE splits the hot partition");
}

/// A rare key explodes if the other side repeats it, so a key that one side lists must be known on the other too.
std::vector<KeyProfile> Glance::rough_profiles() {
  // A sample's weight comes from the input's size, which a filter hides.
  if (!is_worthwhile_ || std::ranges::any_of(frames_, &SparkFrame::is_filtered) ||
      repeated_keys_.size() >= Skim::kMaxKeys || top_share() > kLargestSampledShare) {
    repeated_keys_.clear();  // They may have much of the larger side, which would be slow to count exactly.
    return {};
  }
  std::array<Skim, 2> skims;
  const auto sample = [&](size_t side, const std::vector<KeyText>& asked) {
    const Skim& skim = skims.at(side) = skim_sample(session_, frames_[side], keys_[side], asked);
    return skim.seen_rows >= std::min(kFewestSampledRows, skim.rows);
  };
  if (!sample(larger_, repeated_keys_)) return {};
  if (frames_.size() == 1) return {rough_profile(session_, frames_[0], keys_[0], skims[0])};
  std::vector<KeyText> known = values_in(skims.at(larger_));
  known.append_range(repeated_keys_);
  if (!sample(smaller_, known)) return {};
  std::vector<KeyText> others = values_in(skims.at(smaller_));
  std::erase_if(others, [&](const KeyText& values) { return std::ranges::contains(known, values); });
  repeated_keys_.append_range(others);
  if (!others.empty()) return {};
  return {rough_profile(session_, frames_[0], keys_[0], skims[0]),
          rough_profile(session_, frames_[1], keys_[1], skims[1])};
}

double Glance::top_share() {
  if (!top_share_) top_share_ = top_share_of_first_rows(session_, frames_[larger_], keys_[larger_], kLargerSideRows);
  return *top_share_;
}

}  // namespace unskew
