// A Spark expression, as far as the text of a plan reveals it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace unskew {

struct Expr {
  enum class Kind : uint8_t {
    column,   ///< `text` is its name.
    member,   ///< `text` is a field of the struct.
    literal,  ///< `text` is its value. Plans print strings without quotes, so its type is unknown.
    call,     ///< `text` is the function.
    infix,    ///< `text` is the operator. IN has the tested value, then the list.
    negation,
    cast,    ///< `text` is the target type.
    alias,   ///< `text` is the new name.
    opaque,  ///< `text` is the plan's own text, which was not understood.
  };

  Kind kind = Kind::opaque;
  std::string text;
  int64_t id = -1;  ///< What tells a column or an alias from its namesakes: the 12 of `k#12L`.
  std::vector<Expr> args;

  bool operator==(const Expr&) const = default;
  [[nodiscard]] bool is(Kind wanted, std::string_view wanted_text) const {
    return kind == wanted && text == wanted_text;
  }
};

[[nodiscard]] inline Expr column_named(std::string name) {
  return {.kind = Expr::Kind::column, .text = std::move(name)};
}

/// The terms that AND joins.
[[nodiscard]] std::vector<Expr> conjuncts_of(const Expr& predicate);

/// Whether it may quote a value: it has a literal, or a part that was not understood.
[[nodiscard]] bool has_literal(const Expr& expr);

/// The columns that `exprs` read, each once, in order of appearance.
[[nodiscard]] std::vector<Expr> columns_in(const std::vector<Expr>& exprs);
[[nodiscard]] std::vector<std::string> column_names_in(const std::vector<Expr>& exprs);

}  // namespace unskew
