#include "diagnose/operation.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "diagnose/aqe_obstacles.h"
#include "diagnose/key_origin.h"
#include "diagnose/site.h"
#include "diagnose/sparks_columns.h"
#include "expr/sql_text.h"
#include "expr/to_sql.h"

namespace unskew {
namespace {

using Kind = Expr::Kind;

/// The nearest node above `node` in its stage that is of this kind, if only wrappers and projections lie between.
NodeId next_above(const StagePlan& plan, NodeId node, NodeKind wanted) {
  for (const NodeId above : nodes_above(plan, node)) {
    if (plan[above].kind == wanted) return above;
    if (plan[above].kind != NodeKind::wrapper && plan[above].kind != NodeKind::project) break;
  }
  return kNoNode;
}

/// Where a remedy needs a plain column, or the plan does not show what one of Spark's own holds, the user must add it.
void ask_for_columns(const Plan& plan, const std::vector<Expr>& used, ShuffledSide& side, Finding& finding) {
  for (const Expr& column : columns_in(used)) {
    if (!is_sparks_column(plan, column) || std::ranges::contains(side.columns, column.text)) continue;
    const std::string meaning = names_as_written(plan, {column}).front();
    finding.code_notes.push_back(fmt::format("{} is Spark's own name for {}: first add that as a column of this name",
                                             column.text, meaning == column.text ? "a UDF or an expression" : meaning));
    if (!side.columns.empty()) side.columns.push_back(column.text);
  }
}

std::optional<Operation> read_join(const StagePlan& plan, Finding& finding) {
  const NodeId node = finding.site.join;
  const auto& spec = plan[node].as<JoinSpec>();
  JoinQuery query{.type = spec.type,
                  .is_using = !spec.further_predicate,
                  .partitioning_is_reused = partitioning_is_reused(plan, node),
                  .has_plain_shuffles = reads_plain_shuffles(*plan.plan, node)};
  for (const auto& [left, right] : std::views::zip(finding.inputs[0].keys, finding.inputs[1].keys)) {
    if (!to_sql(left) || !to_sql(right)) return std::nullopt;
    query.keys.push_back({left, right});
    query.is_using =
        query.is_using && left.kind == Kind::column && right.kind == Kind::column && left.text == right.text;
  }
  const NodeId left_input = inputs_of(*plan.plan, node).front();
  if (spec.further_predicate) {
    query.predicate = to_sql(*spec.further_predicate, {}, [&](const Expr& column) {
      const bool is_left = provides(*plan.plan, left_input, column);
      const Expr written = as_written(*plan.plan, column);
      ask_for_columns(*plan.plan, {written}, finding.inputs[is_left ? 0 : 1], finding);
      const auto qualified = [&](const Expr& own) { return (is_left ? "l." : "r.") + sql_name(own.text); };
      return to_sql(written, {}, qualified).value_or(qualified(column));
    });
    if (!query.predicate) return std::nullopt;
    finding.code_notes.emplace_back(
        "a plan does not quote its strings, so check the code's further predicate against your own");
  }
  if (const NodeId filter = next_above(plan, node, NodeKind::filter); filter != kNoNode) {
    finding.hints.push_back(fmt::format(
        "a filter on {} follows the join; any part of it that can be applied before makes the shuffle smaller",
        join(column_names_in({plan[filter].as<FilterSpec>().condition}))));
  }
  if (query.partitioning_is_reused && next_above(plan, node, NodeKind::aggregate) != kNoNode) {
    finding.hints.emplace_back(
        "a groupBy on the same key follows; if the hot side can be aggregated before the join, the hot key shrinks to "
        "one row");
  }
  return query;
}

std::optional<Operation> read_aggregate(const AggregateSpec& spec, const std::vector<Expr>& keys) {
  if (spec.is_grouped_function)
    return AggregateQuery{keys, {{.function = "a grouped function", .sql = "a grouped function"}}};
  if (!spec.calls) return std::nullopt;
  AggregateQuery query{keys, *spec.calls};
  for (Call& call : query.calls) call.argument_type = DataType();
  return query;
}

/// `(n = 1)`, `(n <= 3)` or `((n = 1) OR isnull(key))`, on the rank that is the window's only function.
void read_top(const Expr& condition, int64_t rank_id, WindowQuery& query) {
  for (const Expr& term : conjuncts_of(condition)) {
    const bool keeps_nulls =
        term.is(Kind::infix, "OR") && term.args[1].is(Kind::call, "isnull") && term.args[1].args == query.keys;
    const Expr& test = keeps_nulls ? term.args[0] : term;
    if (test.kind != Kind::infix || test.args.size() != 2 || test.args[0].id != rank_id) continue;
    const int64_t bound = parse_number<int32_t>(test.args[1].text).value_or(0) - (test.text == "<" ? 1 : 0);
    if (bound < 1 || (test.text != "<=" && test.text != "<" && !(test.text == "=" && bound == 1))) continue;
    query.top = bound;
    query.calls.front().name = query.calls.front().sql;
    query.keeps_null_keys = keeps_nulls;
  }
}

/// Spark calls a result `_we0` until a later step names it, and lets it have the name of a column that it replaces.
void name_results(const ShuffledSide& input, std::vector<Call>& calls, Finding& finding) {
  std::vector<std::string> taken = input.columns;
  for (Call& call : calls) {
    if (call.name.starts_with("_we") || std::ranges::contains(taken, call.name)) {
      const bool is_of_column = !call.arguments.empty() && is_variable_name(call.arguments.front());
      call.name = fmt::format("{}_{}", call.function, is_of_column ? call.arguments.front() : "result");
      while (std::ranges::contains(taken, call.name)) call.name += "_2";
      finding.code_notes.push_back(
          fmt::format("the code adds the result of {} as the column {}", call.function, call.name));
    }
    taken.push_back(call.name);
  }
}

/// Spark computes a window's arguments and its order in columns of its own. A remedy can be ordered only by a column.
void write_out_columns(const Plan& plan, NodeId window, WindowQuery& query, Finding& finding) {
  for (const Expr& column : output_of(plan, inputs_of(plan, window).front())) {
    if (!is_sparks_column(plan, column)) continue;
    const Expr written = as_written(plan, column);
    if (std::ranges::contains(query.order, column.text, &SortKey::column))
      ask_for_columns(plan, {column}, finding.inputs.front(), finding);
    const std::string sql = to_sql(written).value_or(column.text);
    for (Call& call : query.calls) {
      if (!std::ranges::contains(call.arguments, column.text)) continue;
      ask_for_columns(plan, {written}, finding.inputs.front(), finding);
      std::ranges::replace(call.arguments, column.text, sql);
      for (const char end : {',', ')'}) call.sql = replace_all(call.sql, column.text + end, sql + end);
    }
  }
}

std::optional<Operation> read_window(const StagePlan& plan, NodeId node, const std::vector<Expr>& keys,
                                     Finding& finding) {
  const auto& spec = plan[node].as<WindowSpec>();
  if (spec.calls.empty() || spec.keys != keys) return std::nullopt;
  WindowQuery query{.keys = spec.keys, .order = spec.order};
  std::optional<Frame> frame;
  for (const WindowCall& planned : spec.calls) {
    if (!planned.call.arguments.empty())
      frame = frame.value_or(planned.frame) == planned.frame ? planned.frame : Frame::other;
    query.calls.push_back(planned.call);
  }
  write_out_columns(*plan.plan, node, query, finding);
  query.frame = frame.value_or(Frame::running_range);
  if (query.frame == Frame::running_rows) query.frame_sql = parse_frame("rows").second;
  if (query.frame == Frame::whole && !query.order.empty())
    query.frame_sql = "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING";
  const NodeId filter = next_above(plan, node, NodeKind::filter);
  if (filter != kNoNode && query.calls.size() == 1 && query.calls.front().arguments.empty())
    read_top(plan[filter].as<FilterSpec>().condition, spec.calls.front().column_id, query);
  if (!query.top) name_results(finding.inputs.front(), query.calls, finding);
  return query;
}

/// A write sorts by its partition columns and its bucket unasked.
Operation read_repartition(const StagePlan& plan, const std::vector<Expr>& keys, Finding& finding) {
  const bool writes = finding.site.op == Operator::write;
  for (const NodeId sort : plan.nodes_of(NodeKind::sort)) {
    const std::vector<std::string> order = names_as_written(*plan.plan, plan[sort].as<SortSpec>().keys);
    const bool is_by_bucket = plan[sort].text.contains("pmod(");
    if (is_by_bucket || (writes && order.size() <= keys.size())) continue;
    finding.code_notes.push_back(fmt::format(
        "this replaces the repartition alone: keep the sortWithinPartitions or SORT BY on {} after it, or the rows "
        "lose their order",
        join(order)));
  }
  return RepartitionQuery{keys, writes};
}

}  // namespace

void describe_operation(const StagePlan& plan, Finding& finding) {
  if (finding.inputs.empty()) return;
  if (finding.site.join != kNoNode) {
    for (ShuffledSide& side : finding.inputs) ask_for_columns(*plan.plan, side.keys, side, finding);
    if (plan[finding.site.join].role() != NodeRole::special_join) finding.operation = read_join(plan, finding);
    return;
  }
  ShuffledSide& input = finding.inputs.front();
  const NodeId consumer = consumer_of(plan, plan.inputs[finding.site.input.value_or(0)]);
  if (!input.shuffle || input.shuffle->partitioning != Partitioning::hash) return;
  const std::vector<Expr>& keys = input.shuffle->keys;
  if (!std::ranges::all_of(keys, [](const Expr& key) { return to_sql(key).has_value(); })) return;
  ask_for_columns(*plan.plan, keys, input, finding);
  if (finding.site.op == Operator::aggregate) {
    const auto& spec = plan[consumer].as<AggregateSpec>();
    finding.operation = read_aggregate(spec, keys);
    if (std::ranges::contains(spec.calls.value_or(std::vector<Call>()), "collect_set", &Call::function))
      finding.hints.emplace_back("if only the set's size is used, count(DISTINCT ...) gives it and spreads the key");
  }
  if (finding.site.op == Operator::window) finding.operation = read_window(plan, consumer, keys, finding);
  if (finding.site.op == Operator::repartition || finding.site.op == Operator::write)
    finding.operation = read_repartition(plan, keys, finding);
}

}  // namespace unskew
