// The expressions that remedies are made of. A term says what is meant, and each printer how its language spells that.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "expr/expr.h"
#include "expr/typed_calls.h"
#include "model/rewrite.h"
#include "spark/key_text.h"

namespace unskew {
namespace term {

/// A column, or an expression of the user's query. `alias` qualifies its columns.
struct Given {
  Expr expr;
  std::string alias;
};

/// An aggregate or window function of the user's query.
struct GivenCall {
  Call call;
};

/// SQL that is written already.
struct Verbatim {
  std::string sql;
};

struct Number {
  int64_t value = 0;
};

struct Never {};

/// The value that casts to `text`, or NULL.
struct Literal {
  std::optional<std::string> text;
  DataType type;
};

struct Cast {
  DataType type;
  bool names_zone = false;  ///< A setting can make the plain word "timestamp" mean TIMESTAMP_NTZ.
};

/// Stands between each two arguments.
enum class Sign : uint8_t { either, both, equal, null_safe_equal, less, at_most, greater, plus };

enum class Test : uint8_t { is_null, is_not_null, is_false };

enum class Function : uint8_t {
  array,
  array_distinct,
  coalesce,
  collect_list,
  collect_set,
  count,
  count_distinct,
  count_rows,
  flatten,
  greatest,
  least,
  max,
  min,
  row,
  rtrim,
  size,
  sum,
};

struct Bracketed {};

/// A test and a value for each case, and then the value for no case, if there is one.
struct Case {};

/// Whether the arguments are one of `wanted`, NULLs included. Never NULL itself, so its negation keeps the other rows.
struct IsAmong {
  std::vector<DataType> types;
  std::vector<KeyText> wanted;
  std::vector<size_t>
      padded;  ///< The arguments that may be CHARs, which Spark pads to whatever they are compared with.
};

/// From 0 to below `buckets`: the same for a row whenever it is computed.
struct HashBucket {
  int64_t buckets = 1;
};

/// Of an array, by an index from 0.
struct Element {};

/// A sum of counts, which like a count is never NULL.
struct AsCount {};

/// From the sum and the count of values of `type`, with the digits that Spark's own avg gives.
struct Mean {
  DataType type;
};

/// A function, and then the keys of its window.
struct Over {
  std::vector<SortKey> order;
  std::string frame;  ///< As `parse_frame` spells it. Empty for Spark's default.
};

using Op = std::variant<Given, GivenCall, Verbatim, Number, Never, Literal, Cast, Sign, Test, Function, Bracketed, Case,
                        IsAmong, HashBucket, Element, AsCount, Mean, Over>;

}  // namespace term

struct Term {
  term::Op op;
  std::vector<Term> args;

  /// Written out, as a rewrite's steps hold it.
  operator Formula() const;
};

[[nodiscard]] std::string write_sql(const Term& term);

/// In the language of Azure Data Factory's data flows. Nothing if that lacks the means.
[[nodiscard]] std::optional<std::string> write_adf(const Term& term);

namespace term {

[[nodiscard]] Term column(std::string name);
[[nodiscard]] std::vector<Term> columns(std::span<const std::string> names);
[[nodiscard]] Term given(Expr expr, std::string alias = {});
[[nodiscard]] Term given(Call call);
[[nodiscard]] Term typed_sql(std::string sql);
[[nodiscard]] Term number(int64_t value);
[[nodiscard]] Term never();
[[nodiscard]] Term literal(std::optional<std::string> text, DataType type);
[[nodiscard]] Term cast(Term value, DataType type);

[[nodiscard]] Term any_of(std::vector<Term> tests);
[[nodiscard]] Term all_of(std::vector<Term> tests);
/// `test` is never NULL.
[[nodiscard]] Term negated(Term test);
[[nodiscard]] Term any_null(std::span<const Term> values);

/// The value of the first case whose test holds.
[[nodiscard]] Term choose(std::span<const std::pair<Term, Term>> cases, Term otherwise);

/// One of `choices`, by a hash of the columns.
[[nodiscard]] Term pick_by_hash(std::vector<Term> choices, std::span<const std::string> hashed);

/// More keys than this are tested as a set, and not one by one.
inline constexpr size_t kMaxSpelledKeys = 3;

/// What `among` tests, as one comparison for each value.
[[nodiscard]] Term one_by_one(const IsAmong& among, std::span<const Term> key);

/// The values of a key of one column, without NULL.
[[nodiscard]] std::vector<Term> literals_of(const IsAmong& among);

/// Whether `operand` binds less tightly than `sign`.
[[nodiscard]] bool needs_brackets(const Term& operand, Sign sign);

}  // namespace term
}  // namespace unskew
