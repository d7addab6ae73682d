#include "spark/coercion.h"

#include <algorithm>
#include <array>
#include <utility>

namespace unskew {
namespace {

using enum TypeKind;

int whole_digits(const DataType& type) {
  constexpr std::array kDigits = {3, 5, 10, 20};
  return type.is_integral() ? kDigits.at(std::to_underlying(type.kind) - std::to_underlying(tinyint))
                            : type.precision - type.scale;
}

std::optional<DataType> numeric_type(const DataType& narrow, const DataType& wide, bool ansi) {
  if (wide.is_integral() || wide.kind == float64) return wide;
  if (wide.kind == float32) return ansi ? DataType{float64} : wide;
  if (narrow.is_floating()) return DataType{float64};
  const int scale = std::max(narrow.scale, wide.scale);
  const int precision = std::max(whole_digits(narrow), whole_digits(wide)) + scale;
  return precision <= kMaxDecimalDigits ? std::optional(DataType{decimal, precision, scale}) : std::nullopt;
}

}  // namespace

std::optional<DataType> comparison_type(const DataType& a, const DataType& b, bool ansi) {
  if (a == b) return a;
  const auto& [first, second] = std::ranges::minmax(a, b, {}, &DataType::kind);
  if (first.is_numeric() && second.is_numeric()) return numeric_type(first, second, ansi);
  if (first.is_datetime() && second.is_datetime()) return first.kind == timestamp ? first : second;
  if (first.kind == string && second.is_datetime()) return second;
  if (second.kind != string) return std::nullopt;
  if (first.is_integral()) return ansi ? DataType{bigint} : first;
  // Spark 3.5 compares them as doubles, but 4.1 rounds the string to a whole number.
  if (first.kind == decimal && first.scale == 0 && !ansi) return std::nullopt;
  return first.kind == boolean || (first.kind == float32 && !ansi) ? first : DataType{float64};
}

std::optional<DataType> lenient_comparison_type(const DataType& a, const DataType& b) {
  const std::optional<DataType> type = comparison_type(a, b, /*ansi=*/false);
  // A string is read as the other side's integer type without ANSI mode, and as a bigint with it.
  const bool reads_string = a.kind == string || b.kind == string;
  return type && type->is_integral() && reads_string ? DataType{bigint} : type;
}

}  // namespace unskew
