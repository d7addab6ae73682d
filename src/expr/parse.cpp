#include "expr/parse.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>
#include <string>

#include "base/text.h"
#include "expr/brackets.h"

namespace unskew {
namespace {

using Kind = Expr::Kind;
constexpr int kMaxDepth = 200;

// Spark brackets every binary operation, so there is no precedence to apply.
constexpr auto kOperators = std::to_array<std::string_view>(
    {" AND ", " OR ", " <=> ", " <= ", " >= ", " = ", " < ", " > ", " + ", " - ", " * ", " / ", " % ", " div "});

Expr parse(std::string_view text, int depth);

bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

/// A plan prints a name without quotes, though it may hold a dot or an id of its own.
bool is_name_character(char c) { return is_word_character(c) || c == '#' || c == '.'; }

Expr node(Kind kind, std::string_view text, std::vector<Expr> args = {}) {
  return {.kind = kind, .text = std::string(text), .args = std::move(args)};
}

std::vector<Expr> parse_list(std::string_view text, int depth) {
  std::vector<Expr> exprs;
  for (std::string_view item : split_list(text)) {
    for (const std::string_view suffix : {" NULLS FIRST", " NULLS LAST", " ASC", " DESC"}) consume_suffix(item, suffix);
    exprs.push_back(parse(item, depth));
  }
  return exprs;
}

/// `name#12` or `name#12L`, whatever the name holds. A sign before it is an operator, which plans do not bracket.
std::optional<Expr> parse_attribute(std::string_view text) {
  if (text.starts_with('-') || text.starts_with('~')) return std::nullopt;
  consume_suffix(text, "L");
  const size_t mark = text.rfind('#');
  if (mark == kNowhere) return std::nullopt;
  const auto id = parse_number<int64_t>(text.substr(mark + 1));
  if (!id) return std::nullopt;
  return Expr{.kind = Kind::column, .text = std::string(text.substr(0, mark)), .id = *id};
}

std::optional<Expr> parse_alias(std::string_view text, int depth) {
  const size_t as = find_outside_brackets(text, " AS ");
  if (as == kNowhere) return std::nullopt;
  auto alias = parse_attribute(text.substr(as + 4));
  if (!alias) return std::nullopt;
  alias->kind = Kind::alias;
  alias->args.push_back(parse(text.substr(0, as), depth));
  return alias;
}

std::optional<Expr> parse_infix(std::string_view text, int depth) {
  if (!text.starts_with('(') || find_closing_bracket(text, 0) != text.size() - 1) return std::nullopt;
  const std::string_view inside = text.substr(1, text.size() - 2);
  // The earliest operator is the real one: a later one is part of an unquoted string.
  const auto position = [&](std::string_view spelling) { return find_outside_brackets(inside, spelling); };
  const std::string_view spelling = std::ranges::min(kOperators, {}, position);
  const size_t at = position(spelling);
  if (at == kNowhere) return std::nullopt;
  return node(Kind::infix, trim(spelling),
              {parse(inside.substr(0, at), depth), parse(inside.substr(at + spelling.size()), depth)});
}

std::optional<Expr> parse_membership(std::string_view text, int depth) {
  for (const std::string_view spelling : {" IN ", " INSET "}) {
    const size_t at = find_outside_brackets(text, spelling);
    if (at == kNowhere) continue;
    std::string_view list = text.substr(at + spelling.size());
    if (spelling == " IN " && !(consume_prefix(list, "(") && consume_suffix(list, ")"))) return std::nullopt;
    std::vector<Expr> args = parse_list(list, depth);
    args.insert(args.begin(), parse(text.substr(0, at), depth));
    return node(Kind::infix, "IN", std::move(args));
  }
  return std::nullopt;
}

std::optional<Expr> parse_call(std::string_view text, int depth) {
  const size_t open = text.find('(');
  if (open == 0 || open == kNowhere || find_closing_bracket(text, open) != text.size() - 1) return std::nullopt;
  const std::string_view name = text.substr(0, open);
  if (!std::ranges::all_of(name, is_word_character)) return std::nullopt;
  const std::string_view inside = text.substr(open + 1, text.size() - open - 2);
  if (const size_t as = find_outside_brackets(inside, " as "); as != kNowhere && name.ends_with("cast")) {
    return node(Kind::cast, inside.substr(as + 4), {parse(inside.substr(0, as), depth)});
  }
  std::vector<Expr> args = parse_list(inside, depth);
  // The planner wraps floating-point keys in these. They leave the value as the hash treats it anyway.
  const bool is_marker =
      name == "knownfloatingpointnormalized" || name == "normalizenanandzero" || name == "knownnotnull";
  if (is_marker && args.size() == 1) return std::move(args.front());
  return node(Kind::call, name, std::move(args));
}

/// `user#3.address.city`.
std::optional<Expr> parse_member(std::string_view text, int depth) {
  const size_t dot = text.rfind('.');
  if (dot == kNowhere || !std::ranges::all_of(text, is_name_character)) return std::nullopt;
  if (text.find('#') > dot || text.rfind('#') > dot) return std::nullopt;
  return node(Kind::member, text.substr(dot + 1), {parse(text.substr(0, dot), depth)});
}

Expr opaque(std::string_view text) {
  Expr expr = node(Kind::opaque, text);
  for (size_t mark = text.find('#'); mark != kNowhere; mark = text.find('#', mark + 1)) {
    size_t start = mark;
    while (start > 0 && is_name_character(text[start - 1])) --start;
    const std::string_view name(text.begin() + start,
                                std::find_if_not(text.begin() + mark, text.end(), is_name_character));
    mark = start + name.rfind('#');
    const size_t end = text.find_first_not_of("0123456789", mark + 1);
    if (auto column = parse_attribute(text.substr(start, end - start))) expr.args.push_back(std::move(*column));
  }
  return expr;
}

Expr parse(std::string_view text, int depth) {
  if (++depth > kMaxDepth) return opaque(text);
  if (auto alias = parse_alias(text, depth)) return std::move(*alias);
  if (std::string_view rest = text; consume_prefix(rest, "NOT ") && rest.contains('#')) {
    return node(Kind::negation, "NOT", {parse(rest, depth)});
  }
  // A name may hold brackets, as `sum(x#1)#7` does, but a further name outside them means a larger expression.
  if (const size_t mark = find_outside_brackets(text, "#");
      mark != kNowhere && std::ranges::all_of(text.substr(mark), is_name_character)) {
    if (auto column = parse_attribute(text)) return std::move(*column);
  }
  if (auto member = parse_member(text, depth)) return std::move(*member);
  if (auto infix = parse_infix(text, depth)) return std::move(*infix);
  if (auto call = parse_call(text, depth)) return std::move(*call);
  Expr unknown = opaque(text);
  if (unknown.args.empty()) return text.starts_with("... ") ? unknown : node(Kind::literal, text);
  return parse_membership(text, depth).value_or(std::move(unknown));
}

}  // namespace

Expr parse_expr(std::string_view text) { return parse(text, 0); }

std::vector<Expr> parse_expr_list(std::string_view text) { return parse_list(text, 0); }

}  // namespace unskew
