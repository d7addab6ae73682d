// Follows a key down a plan, through renames, casts, filters, unions and joins, to the scans that it comes from.
#pragma once

#include <vector>

#include "model/plan.h"
#include "model/shuffled_side.h"

namespace unskew {

/// `keys` are in terms of the columns that `node` puts out. `merge_source` made the source that a MERGE stored.
[[nodiscard]] KeyOrigin trace_key(const Plan& plan, NodeId node, std::vector<Expr> keys,
                                  const Plan* merge_source = nullptr);

/// The columns that `node` puts out, in order. Empty if its text does not tell.
[[nodiscard]] std::vector<Expr> output_of(const Plan& plan, NodeId node);

}  // namespace unskew
