// Why adaptive execution did not split a skewed partition.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "diagnose/stage_view.h"
#include "model/finding.h"

namespace unskew {

/// Every obstacle, those that no setting removes first. `hot_bytes` is the skewed side's share of the slow task.
[[nodiscard]] std::vector<AqeObstacle> find_aqe_obstacles(const StageView& view, const Finding& finding,
                                                          std::optional<int64_t> hot_bytes = std::nullopt);

/// Whether an operator above `join`, in the same stage, relies on the join's partitioning.
[[nodiscard]] bool partitioning_is_reused(const StagePlan& plan, NodeId join);

// Of an input whose producer is known.

/// The map tasks that wrote any of it.
[[nodiscard]] int64_t writers_of(const ShuffleInput& input);

}  // namespace unskew
