// Terms as Spark SQL.
#include <fmt/format.h>

#include <ranges>

#include "base/text.h"
#include "expr/sql_text.h"
#include "expr/to_sql.h"
#include "remedy/term/term.h"

namespace unskew {
namespace term {
namespace {

std::string sql_list(std::span<const Term> terms) {
  return join(std::vector(std::from_range, terms | std::views::transform(write_sql)));
}

std::string_view sql_spelling(Sign sign) {
  switch (sign) {
    case Sign::either: return " OR ";
    case Sign::both: return " AND ";
    case Sign::equal: return " = ";
    case Sign::null_safe_equal: return " <=> ";
    case Sign::less: return " < ";
    case Sign::at_most: return " <= ";
    case Sign::greater: return " > ";
    case Sign::plus: return " + ";
  }
  std::unreachable();
}

/// Up to its arguments.
std::string_view sql_spelling(Function function) {
  switch (function) {
    case Function::array: return "array(";
    case Function::array_distinct: return "array_distinct(";
    case Function::coalesce: return "coalesce(";
    case Function::collect_list: return "collect_list(";
    case Function::collect_set: return "collect_set(";
    case Function::count: return "count(";
    case Function::count_distinct: return "count(DISTINCT ";
    case Function::count_rows: return "count(*";
    case Function::flatten: return "flatten(";
    case Function::greatest: return "greatest(";
    case Function::least: return "least(";
    case Function::max: return "max(";
    case Function::min: return "min(";
    case Function::row: return "struct(";
    case Function::rtrim: return "rtrim(";
    case Function::size: return "size(";
    case Function::sum: return "sum(";
  }
  std::unreachable();
}

/// Padding is taken off. A date or a time is tested as its text: it may be a cast, here or in an earlier step, which
/// Spark's optimizer would move to the literal (UnwrapCastInBinaryComparison); and around a change of the clocks, that
/// picks other rows.
void test_as_spark_compares(IsAmong& among, std::vector<Term>& key) {
  for (const size_t index : among.padded) {
    key[index] = {Function::rtrim, {key[index]}};
    for (KeyText& values : among.wanted) {
      if (std::optional<std::string>& text = values[index]) text->erase(text->find_last_not_of(' ') + 1);
    }
  }
  for (auto&& [value, type] : std::views::zip(key, among.types)) {
    if (!type.is_datetime()) continue;
    type = {TypeKind::string};
    value = cast(value, type);
  }
}

/// A struct holds NULLs as values, and compares floats as a join does. Its members must have exactly the key's types.
std::string sql_in_structs(const IsAmong& among, std::span<const Term> key) {
  const auto exact = [](const std::optional<std::string>& text, const DataType& type) {
    return !text || type.is_integral() ? cast(literal(text, type), type) : literal(text, type);
  };
  std::vector<Term> structs;
  for (const KeyText& values : among.wanted)
    structs.push_back({Function::row, {std::from_range, std::views::zip_transform(exact, values, among.types)}});
  return fmt::format("struct({}) IN ({})", sql_list(key), sql_list(structs));
}

struct SqlPrinter {
  std::span<const Term> args;

  [[nodiscard]] std::string arg(size_t index) const { return write_sql(args[index]); }

  std::string operator()(const Given& op) const {
    const std::string prefix = op.alias.empty() ? "" : op.alias + ".";
    return to_sql(op.expr, {}, [&](const Expr& named) { return prefix + sql_name(named.text); }).value_or("");
  }
  std::string operator()(const GivenCall& op) const { return op.call.sql; }
  std::string operator()(const Verbatim& op) const { return op.sql; }
  std::string operator()(Number op) const { return std::to_string(op.value); }
  std::string operator()(Never /*op*/) const { return "false"; }
  std::string operator()(const Literal& op) const { return sql_literal(op.text, op.type); }
  std::string operator()(Function op) const { return fmt::format("{}{})", sql_spelling(op), sql_list(args)); }
  std::string operator()(Bracketed /*op*/) const { return fmt::format("({})", arg(0)); }
  std::string operator()(HashBucket op) const { return fmt::format("pmod(hash({}), {})", sql_list(args), op.buckets); }
  std::string operator()(Element /*op*/) const { return fmt::format("{}[{}]", arg(0), arg(1)); }
  std::string operator()(AsCount /*op*/) const { return fmt::format("coalesce({}, 0)", arg(0)); }

  std::string operator()(const Cast& op) const {
    return fmt::format("CAST({} AS {})", arg(0), op.names_zone ? "timestamp_ltz" : name_of(op.type));
  }

  std::string operator()(Sign op) const {
    std::vector<std::string> operands;
    for (const Term& operand : args)
      operands.push_back(needs_brackets(operand, op) ? "(" + write_sql(operand) + ")" : write_sql(operand));
    return join(operands, sql_spelling(op));
  }

  std::string operator()(Test op) const {
    if (op == Test::is_false) return fmt::format("NOT ({})", arg(0));
    const std::string value = needs_brackets(args[0], Sign::equal) ? "(" + arg(0) + ")" : arg(0);
    return value + (op == Test::is_null ? " IS NULL" : " IS NOT NULL");
  }

  std::string operator()(Case /*op*/) const {
    std::string sql = "CASE";
    for (size_t i = 0; i + 1 < args.size(); i += 2) sql += fmt::format(" WHEN {} THEN {}", arg(i), arg(i + 1));
    return sql + (args.size() % 2 == 1 ? " ELSE " + write_sql(args.back()) : "") + " END";
  }

  std::string operator()(IsAmong op) const {
    std::vector<Term> key(args.begin(), args.end());
    test_as_spark_compares(op, key);
    if (op.wanted.size() <= kMaxSpelledKeys) return write_sql(one_by_one(op, key));
    if (key.size() > 1) return sql_in_structs(op, key);
    // Spark's set tells -0.0 from 0.0, though its joins do not. Adding zero makes them one.
    if (op.types[0].is_floating()) key[0] = {Sign::plus, {key[0], cast(number(0), op.types[0])}};
    const std::vector<Term> values = literals_of(op);
    return fmt::format("coalesce({} IN ({}), {})", write_sql(key[0]), sql_list(values),
                       values.size() < op.wanted.size());
  }

  std::string operator()(const Mean& op) const {
    // Up to this precision, Spark's optimizer averages a decimal's unscaled value as a double (DecimalAggregates).
    constexpr int kMaxPrecisionViaDouble = 11;
    const std::string count = fmt::format("nullif({}, 0)", arg(1));
    if (op.type.kind != TypeKind::decimal) return fmt::format("{} / {}", arg(0), count);
    const std::string zeros(op.type.scale, '0');
    if (op.type.precision <= kMaxPrecisionViaDouble)
      return fmt::format("CAST({0} * 1{2}BD AS double) / {1} / 1{2}D", arg(0), count, zeros);
    // Casting the quotient would round it twice. Taking off the remainder first cuts it one digit below the result's.
    return fmt::format("({0} - {0} % (CAST({1} AS decimal(15,0)) * 0.{2}00001BD)) / CAST({1} AS decimal(15,0))", arg(0),
                       count, zeros);
  }

  std::string operator()(const Over& op) const {
    std::string clauses = "PARTITION BY " + sql_list(args.subspan(1));
    if (!op.order.empty())
      clauses += " ORDER BY " + join(std::vector(std::from_range, op.order | std::views::transform(&SortKey::sql)));
    return fmt::format("{} OVER ({}{}{})", arg(0), clauses, op.frame.empty() ? "" : " ", op.frame);
  }
};

}  // namespace
}  // namespace term

std::string write_sql(const Term& term) { return std::visit(term::SqlPrinter{term.args}, term.op); }

}  // namespace unskew
