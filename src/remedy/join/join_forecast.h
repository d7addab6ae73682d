// What Spark would do with a join: broadcast a side, or shuffle both and let AQE split and coalesce the partitions.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "remedy/forecast.h"
#include "remedy/join/join_model.h"
#include "remedy/shuffle_model.h"

namespace unskew {

class JoinShuffle {
 public:
  /// Starts with the unlisted keys.
  JoinShuffle(const JoinModel& model, bool is_salted);

  /// Adds parts of each side's rows of a key, which meet in one partition.
  void add(const ModelKey& key, int64_t partition, std::array<double, 2> parts = {1, 1});
  /// Adds the keys that `is_kept` accepts, each in its own partition.
  JoinShuffle& add_keys(const std::function<bool(const ModelKey&)>& is_kept);

  /// `is_pinned` says that the rewrite repartitions the sides itself, which keeps AQE from touching them.
  [[nodiscard]] Forecast forecast(Settings settings, bool is_pinned = false) const;

 private:
  [[nodiscard]] bool may_split(const Settings& settings, Side side) const;

  const JoinModel& model_;
  bool is_salted_;
  std::array<ShuffledRows, 2> sides_;
  std::vector<double> output_rows_, tied_rows_;
};

/// The side that Spark broadcasts unasked, by its estimate beforehand or by AQE's measurement.
[[nodiscard]] std::optional<Side> automatic_broadcast(const JoinModel& model, const Settings& settings);

/// Adds the scan tasks that join `keys` of the `streamed` side to a broadcast, and its unlisted rows too if asked.
void add_streamed_tasks(const JoinModel& model, Side streamed, std::span<const ModelKey* const> keys,
                        bool with_unlisted, Forecast& forecast);

[[nodiscard]] Forecast forecast_broadcast(const JoinModel& model, Side broadcast);

/// The query as it is.
[[nodiscard]] Forecast forecast_join(const JoinModel& model, const Settings& settings);

/// The memory that a broadcast of so many of a side's rows takes.
[[nodiscard]] int64_t broadcast_bytes(const InputModel& input, double rows);

}  // namespace unskew
