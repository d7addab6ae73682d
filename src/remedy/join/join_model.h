// A join, with what its remedies share.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "model/query.h"
#include "remedy/key_model.h"
#include "remedy/rewrite_builder.h"

namespace unskew {

inline constexpr std::array kSides = {Side::left, Side::right};

/// Also the step of that input in a rewrite.
[[nodiscard]] constexpr size_t index_of(Side side) { return side == Side::left ? 0 : 1; }

/// Whether the side's rows that match nothing are in the result.
[[nodiscard]] constexpr bool is_preserved(JoinType type, Side side) {
  if (type == JoinType::full_outer) return true;
  return side == Side::left ? type == JoinType::left_outer || type == JoinType::left_anti
                            : type == JoinType::right_outer;
}

[[nodiscard]] constexpr bool only_filters(JoinType type) {
  return type == JoinType::left_semi || type == JoinType::left_anti;
}

struct JoinModel : KeyModel {
  /// Throws Error for keys whose comparison is not known.
  JoinModel(const JoinQuery& join, const KeyProfile& left, const KeyProfile& right, const PlanOptions& plan_options);

  const JoinQuery& query;

  [[nodiscard]] const InputModel& input(Side side) const { return inputs[index_of(side)]; }
  /// The rows of a key that reach the shuffle. Spark filters out the NULLs that cannot be in the result.
  [[nodiscard]] KeyShare shuffled(const ModelKey& key, Side side) const;
  /// The rows that the join makes of so many of one key's.
  [[nodiscard]] double output_rows(const ModelKey& key, double left_rows, double right_rows) const;
  [[nodiscard]] double load(const ModelKey& key) const;
  [[nodiscard]] Side heavier_side(const ModelKey& key) const;
  /// Whether the key overfills a task. If none does, the largest counts, so that a remedy can still be asked for.
  [[nodiscard]] bool is_hot(const ModelKey& key) const;

  /// A side's key, in the types that it is compared in.
  [[nodiscard]] std::vector<Term> key_terms(Side side) const;
  /// A side's key columns, if Spark shuffles by just those. Otherwise empty.
  [[nodiscard]] std::vector<std::string> plain_key_of(Side side) const;

  [[nodiscard]] RewriteBuilder new_rewrite() const;
  /// The join as the user wrote it.
  [[nodiscard]] step::Join plain_join() const;

 private:
  const ModelKey* largest_ = nullptr;
};

}  // namespace unskew
