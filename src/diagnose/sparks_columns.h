// Spark computes `s.a` or `lower(name)` ahead of the step that needs it, in a column such as `_w0` that the user's
// rows do not have.
#pragma once

#include <string>
#include <vector>

#include "expr/expr.h"
#include "model/plan.h"

namespace unskew {

[[nodiscard]] bool is_sparks_column(const Plan& plan, const Expr& column);

/// With each such column replaced by what it stands for, if SQL is sure to repeat that. It is not if there is a
/// literal: a plan does not quote its strings, and adds arguments such as the seed of `hash`.
[[nodiscard]] Expr as_written(const Plan& plan, const Expr& expr);
[[nodiscard]] std::vector<Expr> as_written(const Plan& plan, const std::vector<Expr>& exprs);

/// The names of the columns that `keys` read. One of Spark's is called by what it stands for, less any literals.
[[nodiscard]] std::vector<std::string> names_as_written(const Plan& plan, const std::vector<Expr>& keys);

}  // namespace unskew
