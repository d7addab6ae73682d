// Terms in the expression language of Azure Data Factory's data flows.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "base/unicode.h"
#include "expr/sql_text.h"
#include "remedy/term/term.h"

namespace unskew {
namespace term {
namespace {

std::string_view adf_spelling(Sign sign) {
  switch (sign) {
    case Sign::either: return " || ";
    case Sign::both: return " && ";
    case Sign::equal:
    case Sign::null_safe_equal: return " == ";
    case Sign::less: return " < ";
    case Sign::at_most: return " <= ";
    case Sign::greater: return " > ";
    case Sign::plus: return " + ";
  }
  std::unreachable();
}

class AdfPrinter {
 public:
  std::optional<std::string> print(const Term& term) && {
    std::string text = write(term);
    return is_expressible_ ? std::optional(std::move(text)) : std::nullopt;
  }

 private:
  using Args = std::span<const Term>;

  std::string lacking() {
    is_expressible_ = false;
    return {};
  }

  std::string write(const Term& term) {
    return std::visit([&](const auto& op) { return this->write(op, term.args); }, term.op);
  }

  std::string list(Args terms) {
    std::vector<std::string> items;
    for (const Term& item : terms) items.push_back(write(item));
    return join(items);
  }

  std::string converted(std::string_view value, const DataType& type) {
    switch (type.kind) {
      case TypeKind::boolean: return fmt::format("toBoolean({})", value);
      case TypeKind::smallint: return fmt::format("toShort({})", value);
      case TypeKind::integer: return fmt::format("toInteger({})", value);
      case TypeKind::bigint: return fmt::format("toLong({})", value);
      case TypeKind::float32: return fmt::format("toFloat({})", value);
      case TypeKind::float64: return fmt::format("toDouble({})", value);
      case TypeKind::decimal: return fmt::format("toDecimal({}, {}, {})", value, type.precision, type.scale);
      case TypeKind::string: return fmt::format("toString({})", value);
      case TypeKind::date: return fmt::format("toDate({})", value);
      default: return lacking();
    }
  }

  static std::string write(Number op, Args /*args*/) { return std::to_string(op.value); }
  static std::string write(Never /*op*/, Args /*args*/) { return "false()"; }
  std::string write(const Verbatim& /*op*/, Args /*args*/) { return lacking(); }
  std::string write(const Cast& op, Args args) { return converted(write(args[0]), op.type); }
  std::string write(Bracketed /*op*/, Args args) { return fmt::format("({})", write(args[0])); }
  std::string write(Case /*op*/, Args args) { return args.size() % 2 == 1 ? "case(" + list(args) + ")" : lacking(); }
  std::string write(Element /*op*/, Args args) { return fmt::format("at({}, {} + 1)", write(args[0]), write(args[1])); }
  std::string write(AsCount /*op*/, Args args) { return write(args[0]); }
  std::string write(const Mean& /*op*/, Args args) { return fmt::format("{} / {}", write(args[0]), write(args[1])); }
  std::string write(const Over& /*op*/, Args /*args*/) { return lacking(); }

  std::string write(HashBucket op, Args args) {
    return fmt::format("toInteger(pMod(crc32(256, {}), {}))", list(args), op.buckets);
  }

  std::string write(const Given& op, Args /*args*/) {
    const auto& [kind, text, id, inner] = op.expr;
    if (kind == Expr::Kind::cast) return converted(write(given(inner.front())), parse_type(text));
    if (kind != Expr::Kind::column || !is_plain_text(text) || text.find_first_of("{}\\") != std::string::npos)
      return lacking();
    return sql_name(text) == text ? text : fmt::format("{{{}}}", text);
  }

  std::string write(const GivenCall& op, Args /*args*/) {
    const Call& call = op.call;
    const bool is_known = std::ranges::contains(std::array{"sum", "count", "min", "max", "avg"}, call.function);
    if (!is_known || call.arguments.size() != 1 || (call.is_distinct && call.function != "count")) return lacking();
    const std::string& argument = call.arguments.front();
    if (argument == "*") return "count()";
    if (sql_name(argument) != argument) return lacking();
    return fmt::format("{}{}({})", call.function, call.is_distinct ? "Distinct" : "", argument);
  }

  std::string write(const Literal& op, Args /*args*/) {
    if (!op.text || !is_plain_text(*op.text)) return lacking();
    const std::string& text = *op.text;
    if (op.type.is_integral() && parse_number<int64_t>(text))
      return text + (op.type.kind == TypeKind::bigint ? "L" : "");
    const std::string quoted = fmt::format("'{}'", replace_all(replace_all(text, "\\", "\\\\"), "'", "\\'"));
    return op.type.kind == TypeKind::string ? quoted : converted(quoted, op.type);
  }

  std::string write(Sign op, Args args) {
    std::vector<std::string> operands;
    for (const Term& operand : args)
      operands.push_back(needs_brackets(operand, op) ? "(" + write(operand) + ")" : write(operand));
    std::string text = join(operands, adf_spelling(op));
    if (op != Sign::null_safe_equal) return text;
    // Here, <=> means equal in any letter case.
    return std::holds_alternative<Literal>(args.back().op) ? fmt::format("coalesce({}, false())", text) : lacking();
  }

  std::string write(Test op, Args args) {
    if (op == Test::is_false) return fmt::format("not({})", write(args[0]));
    return fmt::format("{}isNull({})", op == Test::is_null ? "" : "!", write(args[0]));
  }

  std::string write(Function op, Args args) {
    switch (op) {
      case Function::array: return fmt::format("[{}]", list(args));
      case Function::coalesce: return fmt::format("coalesce({})", list(args));
      case Function::count: return fmt::format("count({})", list(args));
      case Function::max: return fmt::format("max({})", list(args));
      case Function::min: return fmt::format("min({})", list(args));
      case Function::sum: return fmt::format("sum({})", list(args));
      default: return lacking();
    }
  }

  std::string write(const IsAmong& op, Args key) {
    if (op.wanted.size() <= kMaxSpelledKeys || key.size() > 1) return write(one_by_one(op, key));
    const DataType& type = op.types.front();
    const std::string tested = write(type.is_floating() ? Term{Sign::plus, {key[0], cast(number(0), type)}} : key[0]);
    const std::vector<Term> values = literals_of(op);
    return values.size() < op.wanted.size() ? fmt::format("(isNull({0}) || in([{1}], {0}))", tested, list(values))
                                            : fmt::format("(!isNull({0}) && in([{1}], {0}))", tested, list(values));
  }

  bool is_expressible_ = true;
};

}  // namespace
}  // namespace term

std::optional<std::string> write_adf(const Term& term) { return term::AdfPrinter().print(term); }

}  // namespace unskew
