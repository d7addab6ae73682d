// Every cause that a stage is tested for. Each lives in the file of its name under causes/.
#pragma once

#include <optional>
#include <vector>

#include "diagnose/stage_view.h"
#include "model/finding.h"

namespace unskew {

/// A stage that failed for good or never ended, and whether the log shows skew in what it left undone.
[[nodiscard]] std::optional<Finding> find_unfinished(const StageView& view);

// Data skew. A load is blamed on the first of these that explains it.
[[nodiscard]] std::optional<Finding> find_join_explosion(const StageView& view);
[[nodiscard]] std::optional<Finding> find_rdd_join_explosion(const StageView& view);
[[nodiscard]] std::optional<Finding> find_uneven_arrays(const StageView& view);
[[nodiscard]] std::optional<Finding> find_hot_key(const StageView& view);
[[nodiscard]] std::optional<Finding> find_too_few_keys(const StageView& view);
[[nodiscard]] std::optional<Finding> find_uneven_input(const StageView& view);
[[nodiscard]] std::optional<Finding> find_uneven_write(const StageView& view);
[[nodiscard]] std::optional<Finding> find_imbalance(const StageView& view);

// Skew that Spark dealt with.
[[nodiscard]] std::optional<Finding> find_split_by_aqe(const StageView& view);
[[nodiscard]] std::optional<Finding> find_split_by_extension(const StageView& view);
[[nodiscard]] std::optional<Finding> find_absorbed(const StageView& view);

// Not data skew. `stragglers` are the tasks that were slow without having more to do.
using Stragglers = std::vector<const Task*>;
[[nodiscard]] std::optional<Finding> find_retry(const StageView& view);

// Each of these removes from `stragglers` those that it explains.
[[nodiscard]] std::optional<Finding> find_gc(const StageView& view, Stragglers& stragglers);
[[nodiscard]] std::optional<Finding> find_fetch_wait(const StageView& view, Stragglers& stragglers);
[[nodiscard]] std::optional<Finding> find_slow_executor(const StageView& view, Stragglers& stragglers);
[[nodiscard]] std::optional<Finding> find_slow_task(const StageView& view, Stragglers& stragglers);

}  // namespace unskew
