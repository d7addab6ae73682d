#include "profile/evaluate.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <memory>
#include <ranges>

#include "base/text.h"
#include "expr/to_sql.h"
#include "spark/cast.h"
#include "spark/hash.h"
#include "spark/value_text.h"

namespace unskew {
namespace {

using Kind = Expr::Kind;

Value truth(bool holds) { return int64_t{holds}; }

Evaluator predicate(std::function<Value(const Batch&, size_t)> value_at) {
  return {{TypeKind::boolean}, std::move(value_at)};
}

std::optional<std::string> dotted_name(const Expr& expr) {
  if (expr.kind == Kind::column) return expr.text;
  if (expr.kind != Kind::member) return std::nullopt;
  return dotted_name(expr.args[0]).transform([&](const std::string& parent) { return parent + "." + expr.text; });
}

[[noreturn]] void give_up(const Expr& expr) {
  if (expr.kind == Kind::literal || expr.is(Kind::call, "static_invoke"))
    throw CannotEvaluate("the query computes a value here, which only Spark can repeat");
  throw CannotEvaluate("only Spark can evaluate {}", abbreviate(to_sql(expr).value_or(expr.text), 120));
}

/// Of two values, NULL if either is.
Evaluator strict_predicate(std::vector<Evaluator> args, const auto& test) {
  return predicate([args = std::move(args), test](const Batch& batch, size_t row) {
    const Value left = args[0].value_at(batch, row);
    const Value right = args[1].value_at(batch, row);
    return is_null(left) || is_null(right) ? Value() : truth(test(left, right));
  });
}

/// AND is decided by a false, and OR by a true. Failing that, a NULL makes it NULL.
Evaluator connective(std::vector<Evaluator> terms, bool decisive) {
  return predicate([terms = std::move(terms), decisive](const Batch& batch, size_t row) {
    Value result = truth(!decisive);
    for (const Evaluator& term : terms) {
      Value value = term.value_at(batch, row);
      if (value == truth(decisive)) return value;
      if (is_null(value)) result = {};
    }
    return result;
  });
}

struct Compiler {
  const Table& table;
  std::vector<size_t>& columns;
  const Remark& remark;

  Evaluator column(const std::string& name) {
    const size_t index = table.column_index(name);
    const size_t slot = std::ranges::find(columns, index) - columns.begin();
    Evaluator stored = stored_column(table.columns[index], slot);
    if (slot == columns.size()) columns.push_back(index);
    return stored;
  }

  [[nodiscard]] Evaluator literal(const Expr& expr, const DataType& type) const {
    Value value = expr.text == "null" ? Value() : parse_value(expr.text, type, table.zone);
    if ((is_null(value) && expr.text != "null") || type.kind == TypeKind::binary) give_up(expr);
    return {type, [value = std::move(value)](const Batch& /*batch*/, size_t /*row*/) { return value; }};
  }

  /// Arguments that all have one type, which tells that of the literals among them.
  std::vector<Evaluator> alike(const Expr& expr) {
    const auto typed = std::ranges::find_if(expr.args, [](const Expr& arg) { return arg.kind != Kind::literal; });
    if (typed == expr.args.end()) give_up(expr);
    const Evaluator model = compile(*typed);
    std::vector<Evaluator> args;
    for (const Expr& arg : expr.args) {
      if (&arg == &*typed) {
        args.push_back(model);
      } else {
        args.push_back(arg.kind == Kind::literal ? literal(arg, model.type) : compile(arg));
      }
      if (args.back().type != model.type) give_up(expr);
    }
    return args;
  }

  Evaluator converted(const Expr& expr) {
    Evaluator source = compile(expr.args[0]);
    const DataType type = parse_type(expr.text);
    if (source.type == type) return source;
    if (!can_cast(source.type, type)) give_up(expr);
    return {type, [source, type, zone = table.zone, say = remark, has_said = std::make_shared<std::atomic<bool>>()](
                      const Batch& batch, size_t row) {
              const Value given = source.value_at(batch, row);
              Value result = cast(given, source.type, type, zone);
              if (is_null(result) && !is_null(given) && !has_said->exchange(true)) {
                say(fmt::format(
                    "values such as '{}' are no {} to Spark: they count as NULL, and under ANSI mode the cast fails",
                    abbreviate(format_value(given, source.type, zone).value_or(""), 40), name_of(type)));
              }
              return result;
            }};
  }

  Evaluator infix(const Expr& expr) {
    std::vector<Evaluator> args = alike(expr);
    const DataType type = args[0].type;
    if (expr.text == "AND" || expr.text == "OR") return connective(std::move(args), expr.text == "OR");
    if (expr.text == "<=>") {
      return predicate([args, type](const Batch& batch, size_t row) {
        const Value left = args[0].value_at(batch, row);
        const Value right = args[1].value_at(batch, row);
        return truth(is_null(left) || is_null(right) ? left == right : std::is_eq(compare(left, right, type)));
      });
    }
    const std::string relation = expr.text == "IN" ? "=" : expr.text;
    if (relation.find_first_not_of("<=>") != std::string::npos || !type.is_atomic()) give_up(expr);
    const auto test = [type, less = relation.contains('<'), equal = relation.contains('='),
                       greater = relation.contains('>')](const Value& left, const Value& right) {
      const std::weak_ordering order = compare(left, right, type);
      return (less && std::is_lt(order)) || (equal && std::is_eq(order)) || (greater && std::is_gt(order));
    };
    std::vector<Evaluator> tests;
    for (const Evaluator& right : args | std::views::drop(1)) tests.push_back(strict_predicate({args[0], right}, test));
    return connective(std::move(tests), true);
  }

  Evaluator text_test(const Expr& expr, std::string_view name) {
    std::vector<Evaluator> args = alike(expr);
    if (args.size() != 2 || args[0].type.kind != TypeKind::string) give_up(expr);
    return strict_predicate(std::move(args), [at_start = name == "startswith", at_end = name == "endswith"](
                                                 const Value& left, const Value& right) {
      const auto& text = std::get<std::string>(left);
      const auto& part = std::get<std::string>(right);
      if (at_start) return text.starts_with(part);
      return at_end ? text.ends_with(part) : text.contains(part);
    });
  }

  Evaluator hash(const Expr& expr) {
    std::vector<Evaluator> args;
    for (const Expr& arg : expr.args) {
      // A plan shows the seed as a last argument.
      if (&arg != &expr.args.back() || !arg.is(Kind::literal, "42")) args.push_back(compile(arg));
    }
    return {{TypeKind::integer}, [args](const Batch& batch, size_t row) {
              uint32_t seed = kHashSeed;
              for (const Evaluator& arg : args) {
                Value value = arg.value_at(batch, row);
                if (arg.type.is_floating() && !is_null(value))
                  value = normalize_float(std::get<int64_t>(value), arg.type);
                seed = hash_value(value, arg.type, seed);
              }
              return Value(int64_t{std::bit_cast<int32_t>(seed)});
            }};
  }

  Evaluator positive_remainder(const Expr& expr) {
    const Evaluator amount = compile(expr.args[0]);
    const int64_t divisor = parse_number<int32_t>(expr.args[1].text).value_or(0);
    if (!amount.type.is_integral() || expr.args[1].kind != Kind::literal || divisor <= 0) give_up(expr);
    return {amount.type, [amount, divisor](const Batch& batch, size_t row) {
              const Value value = amount.value_at(batch, row);
              return is_null(value) ? value : ((std::get<int64_t>(value) % divisor) + divisor) % divisor;
            }};
  }

  Evaluator call(const Expr& expr) {
    const std::string name = to_lower(expr.text);
    if (name == "startswith" || name == "endswith" || name == "contains") return text_test(expr, name);
    if (name == "hash") return hash(expr);
    if (name == "pmod" && expr.args.size() >= 2) return positive_remainder(expr);
    if (name == "isnull" || name == "isnotnull") {
      return predicate([arg = alike(expr).front(), wanted = name == "isnull"](const Batch& batch, size_t row) {
        return truth(wanted ==
                     (arg.column ? batch.columns[*arg.column].is_null(row) : is_null(arg.value_at(batch, row))));
      });
    }
    if (name != "coalesce") give_up(expr);
    const std::vector<Evaluator> args = alike(expr);
    return {args[0].type, [args](const Batch& batch, size_t row) {
              Value value;
              for (size_t i = 0; i < args.size() && is_null(value); ++i) value = args[i].value_at(batch, row);
              return value;
            }};
  }

  Evaluator compile(const Expr& expr) {
    if (const auto name = dotted_name(expr)) return column(*name);
    switch (expr.kind) {
      case Kind::alias: return compile(expr.args[0]);
      case Kind::cast: return converted(expr);
      case Kind::infix: return infix(expr);
      case Kind::call: return call(expr);
      case Kind::negation:
        return predicate([arg = compile(expr.args[0])](const Batch& batch, size_t row) {
          const Value value = arg.value_at(batch, row);
          return is_null(value) ? value : truth(value == truth(false));
        });
      default: give_up(expr);
    }
  }
};

}  // namespace

Evaluator compile(const Expr& expr, const Table& table, std::vector<size_t>& columns, const Remark& remark) {
  return Compiler{table, columns, remark}.compile(expr);
}

std::vector<std::string> table_columns_in(const std::vector<Expr>& exprs) {
  std::vector<std::string> names;
  for (const Expr& expr : exprs) {
    if (auto name = dotted_name(expr)) {
      names.push_back(std::move(*name));
    } else {
      names.append_range(table_columns_in(expr.args));
    }
  }
  return names;
}

Evaluator stored_column(const TableColumn& column, size_t slot) {
  if (column.type.kind == TypeKind::other) {
    throw CannotEvaluate("'{}' is {}, which only Spark can hash; profile it through Spark", column.name,
                         name_of(column.type));
  }
  return {column.type, [slot](const Batch& batch, size_t row) { return batch.columns[slot].at(row); }, slot};
}

}  // namespace unskew
