#include "remedy/term/term.h"

#include <ranges>

namespace unskew {

Term::operator Formula() const { return {write_sql(*this), write_adf(*this)}; }

namespace term {
namespace {

enum class Binding : uint8_t { either, both, comparison, sum };

Binding binding_of(Sign sign) {
  switch (sign) {
    case Sign::either: return Binding::either;
    case Sign::both: return Binding::both;
    case Sign::plus: return Binding::sum;
    case Sign::equal:
    case Sign::null_safe_equal:
    case Sign::less:
    case Sign::at_most:
    case Sign::greater: break;
  }
  return Binding::comparison;
}

Term connected(Sign sign, std::vector<Term> tests) {
  if (tests.size() == 1) return std::move(tests.front());
  return {Bracketed{}, {{sign, std::move(tests)}}};
}

Term has_value(const Term& value, const std::optional<std::string>& text, const DataType& type) {
  return text ? Term{Sign::null_safe_equal, {value, literal(text, type)}} : Term{Test::is_null, {value}};
}

}  // namespace

Term column(std::string name) { return given(column_named(std::move(name))); }

std::vector<Term> columns(std::span<const std::string> names) {
  return {std::from_range, names | std::views::transform(column)};
}

Term given(Expr expr, std::string alias) { return {Given{std::move(expr), std::move(alias)}}; }

Term given(Call call) { return {GivenCall{std::move(call)}}; }

Term typed_sql(std::string sql) { return {Verbatim{std::move(sql)}}; }

Term number(int64_t value) { return {Number{value}}; }

Term never() { return {Never{}}; }

Term literal(std::optional<std::string> text, DataType type) { return {Literal{std::move(text), std::move(type)}}; }

Term cast(Term value, DataType type) { return {Cast{std::move(type)}, {std::move(value)}}; }

Term any_of(std::vector<Term> tests) { return connected(Sign::either, std::move(tests)); }

Term all_of(std::vector<Term> tests) { return connected(Sign::both, std::move(tests)); }

Term negated(Term test) { return {Test::is_false, {std::move(test)}}; }

Term any_null(std::span<const Term> values) {
  std::vector<Term> tests;
  for (const Term& value : values) tests.push_back({Test::is_null, {value}});
  return any_of(std::move(tests));
}

Term choose(std::span<const std::pair<Term, Term>> cases, Term otherwise) {
  if (cases.empty()) return otherwise;
  Term chosen{Case{}};
  for (const auto& [test, value] : cases) chosen.args.insert(chosen.args.end(), {test, value});
  chosen.args.push_back(std::move(otherwise));
  return chosen;
}

Term pick_by_hash(std::vector<Term> choices, std::span<const std::string> hashed) {
  if (choices.size() == 1) return std::move(choices.front());
  Term picked{Element{}, {{Function::array}, {HashBucket{std::ssize(choices)}, columns(hashed)}}};
  picked.args.front().args = std::move(choices);
  return picked;
}

Term one_by_one(const IsAmong& among, std::span<const Term> key) {
  std::vector<Term> tests;
  for (const KeyText& values : among.wanted)
    tests.push_back(all_of({std::from_range, std::views::zip_transform(has_value, key, values, among.types)}));
  return tests.empty() ? never() : any_of(std::move(tests));
}

std::vector<Term> literals_of(const IsAmong& among) {
  std::vector<Term> values;
  for (const KeyText& text : among.wanted) {
    if (text.front()) values.push_back(literal(text.front(), among.types.front()));
  }
  return values;
}

bool needs_brackets(const Term& operand, Sign sign) {
  if (const auto* own = std::get_if<Sign>(&operand.op)) return binding_of(*own) <= binding_of(sign);
  const bool is_test = std::holds_alternative<Test>(operand.op) || std::holds_alternative<IsAmong>(operand.op);
  return is_test && Binding::comparison <= binding_of(sign);
}

}  // namespace term
}  // namespace unskew
