// Facts from the text that `DataFrame.explain` prints, which is all of a plan that Spark Connect shows.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "spark/join_type.h"

namespace unskew {

/// The optimizer's estimate, from the "cost" mode. Nothing if it has none.
[[nodiscard]] std::optional<int64_t> estimated_size(std::string_view text);

/// From the "cost" mode: the line of the largest table, which lists its columns. Empty if there is none.
[[nodiscard]] std::string largest_relation(std::string_view text);

/// The partitions of a `range`, which are the session's default parallelism.
[[nodiscard]] std::optional<int64_t> range_splits(std::string_view text);

// These two read the "formatted" mode, and live in repeatable.cpp.

/// A function or an operator that is not known to give the same rows when it runs again. Empty if the plan has none.
[[nodiscard]] std::string find_unrepeatable_step(std::string_view text);

/// Whether the plan computes a column of that name, and does not just read it.
[[nodiscard]] bool is_computed(std::string_view text, std::string_view column);

/// How Spark means to run the topmost join of a physical plan.
struct PlannedJoin {
  std::optional<Side> broadcast;
  bool has_plain_shuffles = true;
};
[[nodiscard]] PlannedJoin planned_join(std::string_view text);

}  // namespace unskew
