#include <gmock/gmock.h>

#include "expr/operators.h"
#include "expr/parse.h"

namespace unskew {
namespace {

using testing::ElementsAre;

/// A tree as nested lists, with quotes around literals and a question mark before what was not understood.
std::string shape(const Expr& expr) {
  if (expr.kind == Expr::Kind::literal) return "'" + expr.text + "'";
  if (expr.kind == Expr::Kind::column) return expr.text + "@" + std::to_string(expr.id);
  std::string text = "<" + (expr.kind == Expr::Kind::opaque ? "?" : expr.text);
  for (const Expr& argument : expr.args) text += " " + shape(argument);
  return text + ">";
}

TEST(PlanText, ReadsExpressions) {
  const std::pair<const char*, const char*> cases[] = {
      {"k#12L", "k@12"},
      {"-k#12L", "<? k@12>"},
      {"my col#3", "my col@3"},
      {"sum(x#1)#7L", "sum(x#1)@7"},
      {"cast(k#1 as decimal(12,2))", "<decimal(12,2) k@1>"},
      {"cast(k#1L as string) AS shop#9", "<shop <string k@1>>"},
      {"knownfloatingpointnormalized(normalizenanandzero(d#4))", "d@4"},
      {"coalesce(k#1, )", "<coalesce k@1 ''>"},
      {"(isnotnull(a#1) AND NOT (b#2 = x = y))", "<AND <isnotnull a@1> <NOT <= b@2 'x = y'>>>"},
      {"(a#1 = this OR that)", "<= a@1 'this OR that'>"},
      {"region#3 IN (north,east)", "<IN region@3 'north' 'east'>"},
      {"n#3 INSET 1, 2", "<IN n@3 '1' '2'>"},
      {"a.b#1#12", "a.b#1@12"},
      {"order#no#12L", "order#no@12"},
      {"CASE WHEN a.b#1#12 THEN s#5.field END", "<? a.b#1@12 s@5>"},
      {"s#5.field", "<field s@5>"},
      {"CASE WHEN (a#1 > 0) THEN b#2 ELSE c#3 END", "<? a@1 b@2 c@3>"},
      {"(a#1 = :-()", "<? a@1>"},
      {"... 3 more fields", "<?>"},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(shape(parse_expr(text)), expected) << text;
}

TEST(PlanText, DeepNestingDoesNotOverflowTheStack) {
  std::string text;
  for (int level = 0; level < 5'000; ++level) text += "abs(";
  EXPECT_THAT(column_names_in({parse_expr(text + "k#1" + std::string(5'000, ')'))}), ElementsAre("k"));
}

TEST(PlanText, ReadsJoins) {
  const JoinSpec join = parse_join(
      "ShuffledHashJoin(skew=true) [a#1, cast(b#2 as bigint)], [c#3, d#4L], LeftOuter, BuildRight, (x#5 < y#6)");
  EXPECT_EQ(join.type, JoinType::left_outer);
  EXPECT_THAT(column_names_in(join.left_keys), ElementsAre("a", "b"));
  EXPECT_THAT(column_names_in(join.right_keys), ElementsAre("c", "d"));
  EXPECT_EQ(join.build_side, Side::right);
  EXPECT_EQ(shape(join.further_predicate.value_or(Expr{})), "<< x@5 y@6>");
  EXPECT_EQ(parse_join("SortMergeJoin [a#1], [b#2], ExistenceJoin(exists#9)").type, JoinType::existence);
}

TEST(PlanText, ReadsShuffles) {
  const ShuffleSpec hash =
      parse_shuffle("Exchange hashpartitioning(coalesce(k#1, 0), isnull(k#1), 200), ENSURE_REQUIREMENTS, [plan_id=7]");
  EXPECT_EQ(hash.partitions, 200);
  EXPECT_EQ(hash.origin, ShuffleOrigin::planner);
  EXPECT_THAT(column_names_in(hash.keys), ElementsAre("k"));

  const ShuffleSpec range =
      parse_shuffle("Exchange rangepartitioning(k#1 DESC NULLS LAST, 8), REPARTITION_BY_NUM, [id=#3]");
  EXPECT_EQ(range.partitioning, Partitioning::range);
  EXPECT_EQ(range.origin, ShuffleOrigin::repartition);
  EXPECT_EQ(shape(range.keys.at(0)), "k@1");
  EXPECT_EQ(parse_shuffle("PhotonShuffleExchangeSink SinglePartition").partitioning, Partitioning::single);
}

}  // namespace
}  // namespace unskew
