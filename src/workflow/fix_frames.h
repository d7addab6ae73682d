// Plans an operation on the user's DataFrames, and has Spark build the best remedy that is safe there.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/advice.h"
#include "workflow/frame_inputs.h"

namespace unskew {

struct FixRequest {
  Operation operation;  ///< A join without keys has them in its Column condition.
  /// The operation is the DataFrame after the input, and cannot be rewritten: its aggregates are Columns.
  bool is_prebuilt = false;
  bool is_streaming = false;
  std::string remedy;        ///< One that the user insists on.
  std::string saved_remedy;  ///< A saved plan's, which is used if it can be.
  DataHints hints;
  std::vector<std::string> salt_columns;
  std::optional<int64_t> salt_count, broadcast_budget_bytes;
  std::function<void(std::string_view)> warn;
  /// Forbids the remedies after which the inputs' columns cannot be named. Unset, it forbids all but the one asked for.
  std::optional<bool> keeps_references;
};

/// The first remedy is the one that was built. Where only the help is impossible, it warns and builds the plain
/// operation. Throws OptionError for a bad request, and Error for an operation that the planner cannot express.
[[nodiscard]] Advice fix_frames(const Session& session, FixRequest request);

}  // namespace unskew
