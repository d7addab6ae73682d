#include "expr/expr.h"

#include <algorithm>

namespace unskew {
namespace {

void collect_columns(const std::vector<Expr>& exprs, std::vector<Expr>& columns) {
  for (const Expr& expr : exprs) {
    if (expr.kind == Expr::Kind::column && !std::ranges::contains(columns, expr)) columns.push_back(expr);
    collect_columns(expr.args, columns);
  }
}

}  // namespace

std::vector<Expr> conjuncts_of(const Expr& predicate) {
  if (!predicate.is(Expr::Kind::infix, "AND")) return {predicate};
  std::vector<Expr> terms = conjuncts_of(predicate.args[0]);
  terms.append_range(conjuncts_of(predicate.args[1]));
  return terms;
}

bool has_literal(const Expr& expr) {
  return expr.kind == Expr::Kind::literal || expr.kind == Expr::Kind::opaque ||
         std::ranges::any_of(expr.args, has_literal);
}

std::vector<Expr> columns_in(const std::vector<Expr>& exprs) {
  std::vector<Expr> columns;
  collect_columns(exprs, columns);
  return columns;
}

std::vector<std::string> column_names_in(const std::vector<Expr>& exprs) {
  std::vector<std::string> names;
  for (const Expr& column : columns_in(exprs)) names.push_back(column.text);
  return names;
}

}  // namespace unskew
