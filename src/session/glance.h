// A look at a few rows of an operation's inputs, which often shows that they need not be counted.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/key_profile.h"
#include "model/query.h"
#include "session/session.h"

namespace unskew {

/// Inputs that are small, of unknown size, or more than a scan get no answer.
class Glance {
 public:
  /// `keys` are those of `frames`, in the types that Spark hashes. All must outlive it.
  Glance(const Session& session, std::span<const SparkFrame> frames, std::span<const std::vector<KeyColumn>> keys);

  /// Why the join may be left to AQE, if the first rows of each side show that.
  [[nodiscard]] std::optional<std::string> why_aqe_copes(const JoinQuery& query);

  /// Good enough to tell that no remedy pays, but not to build one. Empty if a count will be needed anyway.
  [[nodiscard]] std::vector<KeyProfile> rough_profiles();

  /// After `rough_profiles`: keys that repeat on the smaller side, and may be too rare for a sample of the larger.
  [[nodiscard]] const std::vector<KeyText>& repeated_keys() const { return repeated_keys_; }

 private:
  /// Of the larger input's first rows, the share that the commonest key has.
  double top_share();

  const Session& session_;
  std::span<const SparkFrame> frames_;
  std::span<const std::vector<KeyColumn>> keys_;
  size_t larger_, smaller_;  ///< The same, if there is one input.
  int64_t bytes_;
  bool is_worthwhile_;
  std::optional<double> top_share_;
  std::vector<KeyText> repeated_keys_;
};

}  // namespace unskew
