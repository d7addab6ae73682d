#include "diagnose/sparks_columns.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "base/text.h"
#include "expr/to_sql.h"

namespace unskew {
namespace {

const Expr* definition_of(const Plan& plan, const Expr& column) {
  for (const PlanNode& node : plan) {
    if (node.kind != NodeKind::project) continue;
    for (const Expr& item : node.as<ProjectSpec>().columns) {
      if (item.kind == Expr::Kind::alias && item.id == column.id) return &item.args.front();
    }
  }
  return nullptr;
}

/// A definition may use further ones, and each of them can double it.
Expr expand(const Plan& plan, const Expr& expr, int& budget) {
  if (expr.kind == Expr::Kind::column && is_sparks_column(expr.text) && --budget > 0) {
    const Expr* definition = definition_of(plan, expr);
    return definition != nullptr && to_sql(*definition) ? expand(plan, *definition, budget) : expr;
  }
  Expr result{expr.kind, expr.text, expr.id};
  for (const Expr& arg : expr.args) result.args.push_back(expand(plan, arg, budget));
  return result;
}

/// A name shows in reports that must hold no value, too.
Expr without_literals(Expr expr) {
  if (expr.kind == Expr::Kind::literal) return column_named("…");
  for (Expr& arg : expr.args) arg = without_literals(std::move(arg));
  return expr;
}

}  // namespace

bool is_sparks_column(std::string_view name) {
  constexpr std::array<std::string_view, 3> kNumbered = {"_we", "_w", "pythonUDF"};
  const auto is_numbered = [&](std::string_view prefix) {
    return name.starts_with(prefix) && parse_number<uint32_t>(name.substr(prefix.size())).has_value();
  };
  return name == "_groupingexpression" || name.starts_with("_extract_") || std::ranges::any_of(kNumbered, is_numbered);
}

Expr as_written(const Plan& plan, const Expr& expr) {
  int budget = 16;
  return expand(plan, expr, budget);
}

std::vector<Expr> as_written(const Plan& plan, const std::vector<Expr>& exprs) {
  return {std::from_range, exprs | std::views::transform([&](const Expr& expr) { return as_written(plan, expr); })};
}

std::vector<std::string> names_as_written(const Plan& plan, const std::vector<Expr>& keys) {
  std::vector<std::string> names;
  for (const Expr& column : columns_in(keys)) {
    std::string name = to_sql(without_literals(as_written(plan, column)), {}, &Expr::text).value_or(column.text);
    if (!std::ranges::contains(names, name)) names.push_back(std::move(name));
  }
  return names;
}

}  // namespace unskew
