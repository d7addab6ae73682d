// Spark computes `s.a` or `lower(name)` ahead of the step that needs it, in a column such as `_w0` that the user's
// rows do not have.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "expr/expr.h"
#include "model/plan.h"

namespace unskew {

[[nodiscard]] bool is_sparks_column(std::string_view name);

/// With each such column replaced by what it stands for, if the plan shows that in a form that SQL can repeat.
[[nodiscard]] Expr as_written(const Plan& plan, const Expr& expr);
[[nodiscard]] std::vector<Expr> as_written(const Plan& plan, const std::vector<Expr>& exprs);

/// The names of the columns that `keys` read. One of Spark's is called by what it stands for.
[[nodiscard]] std::vector<std::string> names_as_written(const Plan& plan, const std::vector<Expr>& keys);

}  // namespace unskew
