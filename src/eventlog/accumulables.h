// A task's accumulables are two thirds of a log's bytes, and a diagnosis needs about one in ten of them.
#pragma once

#include <string>
#include <string_view>

namespace unskew {

/// Whether the JSON string whose characters start at `name` names a SQL metric that is kept for each task.
[[nodiscard]] inline bool is_task_metric(std::string_view name) {
  return name.starts_with("number of output rows\"") || name.starts_with("records read\"") ||
         name.starts_with("local bytes read\"") || name.starts_with("remote bytes read\"") ||
         name.starts_with("shuffle records written\"");
}

/// Writes `line` to `thinned`, less the accumulables that are plainly of no use, which the JSON parser then never
/// sees. Anything that is not laid out as Spark writes it is copied as it is.
void drop_unused_accumulables(std::string_view line, std::string& thinned);

}  // namespace unskew
