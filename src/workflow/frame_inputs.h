// The DataFrames that an operation reads, with their keys, and where their counts come from.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/query.h"
#include "remedy/count_source.h"
#include "session/session.h"

namespace unskew {

/// What the user tells of the data, and how it is to be counted.
struct DataHints {
  std::vector<std::optional<KeyProfile>> profiles;  ///< Saved ones, by input.
  std::optional<std::vector<KeyText>> hot_keys;
  std::optional<Side> hot_side;   ///< Of a join. Otherwise the one that Spark takes to be larger.
  std::vector<KeyText> suspects;  ///< Keys that a diagnosis blamed, which a count must not miss.
  std::optional<double> sample_fraction;
  std::optional<bool> is_deterministic;
  bool is_applied_at_once = false;  ///< The plan is neither shown nor saved.

  /// Whether a glance, or a count before a join, may stand in for a count of the inputs themselves.
  [[nodiscard]] bool looks_cheaply() const { return is_applied_at_once && !sample_fraction && suspects.empty(); }
  [[nodiscard]] bool spares_a_job() const { return hot_keys || !profiles.empty(); }
};

class FrameInputs {
 public:
  /// Completes the operation's keys with their spelling and types. Throws Error for an unknown column.
  FrameInputs(const Session& session, Operation& operation, const DataHints& hints);

  /// From the hints, which may have nothing to say.
  [[nodiscard]] InputCounts hinted() const;
  /// By a job for each input.
  [[nodiscard]] InputCounts counted() const;
  /// With the columns and no rows, which is enough to write the operation as it is.
  [[nodiscard]] InputCounts uncounted() const;
  /// Each input's key, in the types that Spark shuffles it by.
  [[nodiscard]] std::span<const std::vector<KeyColumn>> hashed_keys() const { return hashed_keys_; }

  std::vector<SparkFrame> frames;

 private:
  void resolve(JoinQuery& query);
  [[nodiscard]] size_t larger_input() const;

  const Session& session_;
  const DataHints& hints_;
  std::vector<std::vector<KeyColumn>> keys_, hashed_keys_;
};

/// A name as the frame spells it, a cast of one, or the member that a dotted name stands for.
[[nodiscard]] Expr resolve_key(const SparkFrame& frame, Expr key);

}  // namespace unskew
