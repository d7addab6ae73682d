// Reads the one-line descriptions of joins and exchanges in a physical plan.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "expr/expr.h"
#include "spark/join_type.h"

namespace unskew {

struct JoinSpec {
  JoinType type = JoinType::inner;
  std::vector<Expr> left_keys, right_keys;  ///< Empty for a nested-loop join.
  std::optional<Side> build_side;
  std::optional<Expr> further_predicate;

  [[nodiscard]] const std::vector<Expr>& keys(Side side) const { return side == Side::right ? right_keys : left_keys; }
};

/// `SortMergeJoin [a#1], [b#2], LeftOuter, (x#3 < y#4)`.
[[nodiscard]] JoinSpec parse_join(std::string_view text);

enum class Partitioning : uint8_t { hash, range, round_robin, single, unknown };

/// Who asked for a shuffle, which decides what AQE may do with it.
enum class ShuffleOrigin : uint8_t { planner, repartition, rebalance };

struct ShuffleSpec {
  Partitioning partitioning = Partitioning::unknown;
  ShuffleOrigin origin = ShuffleOrigin::planner;
  std::vector<Expr> keys;
  int64_t partitions = 0;        ///< Zero if unknown.
  bool has_named_count = false;  ///< As in `repartition(8, key)`.
  std::optional<int64_t> plan_id;
  std::optional<int64_t> advisory_bytes;  ///< Of a writer's rebalance, in the place of the session's.
};

/// `Exchange hashpartitioning(k#12L, 200), ENSURE_REQUIREMENTS, [plan_id=7]`.
[[nodiscard]] ShuffleSpec parse_shuffle(std::string_view text);

}  // namespace unskew
