#include "expr/sql_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "base/text.h"
#include "base/unicode.h"

namespace unskew {
namespace {

// The words that Spark reserves in ANSI mode, and those that it reads as a value or a join in any mode.
constexpr std::string_view kReservedWords =
    " all and anti any as authorization between both call case cast check collate collation column constraint create "
    "cross current_date current_path current_time current_timestamp current_user distinct div else end escape except "
    "execute exists false fetch filter for foreign from full grant group having ilike in inner intersect interval into "
    "is join lateral leading left like limit minus natural not null offset on only or order outer over overlaps "
    "primary "
    "recursive references regexp right rlike select semi session_user some sql table then time to trailing true union "
    "unique unknown user using when where window with within ";

bool is_plain_word(std::string_view name) {
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; };
  const auto is_letter_or_digit = [&](char c) { return is_letter(c) || (c >= '0' && c <= '9'); };
  static const auto kReserved = std::views::split(kReservedWords, ' ') | std::ranges::to<std::set<std::string>>();
  return !name.empty() && is_letter(name.front()) && std::ranges::all_of(name, is_letter_or_digit) &&
         !kReserved.contains(to_lower(name));
}

}  // namespace

std::string sql_name(std::string_view name) {
  if (is_plain_word(name)) return std::string(name);
  // Spark replaces `${x}` before it parses, even in backticks, which have no escapes. An unknown variable is replaced
  // by nothing, so one between the two characters keeps them apart until then.
  return fmt::format("`{}`", replace_all(replace_all(name, "`", "``"), "${", "$${unskew.nothing}{"));
}

bool is_variable_name(std::string_view name) {
  constexpr std::string_view kTakenWords =
      " _ abstract assert async await break broadcast catch class continue def del do elif expr extends f final "
      "finally global if "
      "implicit import lambda lazy match new none nonlocal object override package pass private protected raise result "
      "return sealed spark super this throw trait try type val var while yield ";
  return is_plain_word(name) && !kTakenWords.contains(fmt::format(" {} ", to_lower(name)));
}

std::string sql_path(std::span<const std::string> names) {
  return join(std::vector(std::from_range, names | std::views::transform(sql_name)), ".");
}

std::string sql_string(std::string_view text) {
  if (!is_utf8(text)) return fmt::format("CAST(X'{}' AS string)", to_hex(text));
  std::string quoted = "'";
  for (const auto& [code, spelling] : code_points(text)) {
    // A doubled quote means different things in Spark 3 and 4, and `${` would start a variable.
    if (code == '\'' || code == '\\' || (code == '{' && quoted.back() == '$')) quoted += '\\';
    if (is_visible(code)) {
      quoted += spelling;
    } else {
      quoted += fmt::format("\\u{:04x}", static_cast<uint32_t>(code));
    }
  }
  return quoted + "'";
}

std::string sql_literal(const std::optional<std::string>& text, const DataType& type) {
  if (!text) return "NULL";
  if (type.kind == TypeKind::string) return sql_string(*text);
  if (type.kind == TypeKind::binary) return fmt::format("X'{}'", to_hex(*text));
  if (type.kind == TypeKind::date) return "DATE " + sql_string(*text);
  const bool is_plain = (type.is_integral() && parse_number<int64_t>(*text)) ||
                        (type.kind == TypeKind::boolean && (text == "true" || text == "false"));
  return is_plain ? *text : fmt::format("CAST({} AS {})", sql_string(*text), name_of(type));
}

}  // namespace unskew
