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

/// A name shows in reports that must hold no value, too.
Expr without_literals(Expr expr) {
  if (expr.kind == Expr::Kind::literal) return column_named("…");
  for (Expr& arg : expr.args) arg = without_literals(std::move(arg));
  return expr;
}

/// A definition may use further ones, and each of them can double it.
Expr expand(const Plan& plan, const Expr& expr, int& budget) {
  if (is_sparks_column(plan, expr) && --budget > 0) {
    const Expr* definition = definition_of(plan, expr);
    const bool is_exact = definition != nullptr && !has_literal(*definition) && to_sql(*definition);
    return is_exact ? expand(plan, *definition, budget) : expr;
  }
  Expr result{expr.kind, expr.text, expr.id};
  for (const Expr& arg : expr.args) result.args.push_back(expand(plan, arg, budget));
  return result;
}

std::string describe_column(const Plan& plan, const Expr& column) {
  const Expr* definition = is_sparks_column(plan, column) ? definition_of(plan, column) : nullptr;
  if (definition == nullptr) return column.text;
  if (definition->kind == Expr::Kind::literal) return "a constant";
  return to_sql(without_literals(as_written(plan, *definition)), {}, &Expr::text).value_or(column.text);
}

}  // namespace

bool is_sparks_column(const Plan& plan, const Expr& column) {
  const std::string_view name = column.text;
  if (column.kind != Expr::Kind::column) return false;
  if (name.starts_with("_extract_")) {
    const Expr* field = definition_of(plan, column);
    return field != nullptr && (field->kind == Expr::Kind::member || field->kind == Expr::Kind::opaque);
  }
  constexpr std::array<std::string_view, 3> kNumbered = {"_we", "_w", "pythonUDF"};
  const auto is_numbered = [&](std::string_view prefix) {
    return name.starts_with(prefix) && parse_number<uint32_t>(name.substr(prefix.size())).has_value();
  };
  const auto scans_it = [&](const PlanNode& node) {
    return node.kind == NodeKind::scan && std::ranges::contains(node.as<SourceSpec>().columns, column.id, &Expr::id);
  };
  return (name == "_groupingexpression" || std::ranges::any_of(kNumbered, is_numbered)) &&
         std::ranges::none_of(plan, scans_it);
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
    std::string name = describe_column(plan, column);
    if (!std::ranges::contains(names, name)) names.push_back(std::move(name));
  }
  return names;
}

}  // namespace unskew
