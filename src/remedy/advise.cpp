#include "remedy/advise.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "expr/sql_text.h"
#include "remedy/count_source.h"
#include "remedy/how_to_fix.h"
#include "remedy/logged_profile.h"

namespace unskew {
namespace {

/// What keeps the result comes first.
std::string by_hand(Operator op) {
  if (op == Operator::aggregate)
    return "by hand, with another result: filter the hot key out or cap its rows, group by a further column, or keep "
           "less of each value";
  if (op == Operator::window) {
    return "by hand: for a total over the whole key, use a groupBy and join it back. These change the result: filter "
           "the hot key out, or partition the window by a further column";
  }
  return "by hand: treat the hot key's rows apart, and add them with a union";
}

/// For a finding that the planner has no model of.
std::string general_advice(const Finding& finding, const Stage& stage) {
  if (is_handled(finding.cause)) return "nothing to do";
  if (finding.cause == Cause::unfinished)
    return "nothing here points to a key; start from the error, in the executors' logs";
  if (finding.cause == Cause::uneven_input)
    return "split the source's largest part, or repartition right after the read";
  if (finding.site.op == Operator::sort)
    return "equal sort keys share a partition; add a column that breaks their ties, such as an id, to the order";
  if (finding.site.op == Operator::window && finding.site.key_columns.empty()) {
    return "for a total over all rows, use an aggregate and join it back. A partitioning key would spread the work "
           "too, but changes the result";
  }
  if (!stage.query)
    return "prefer reduceByKey or aggregateByKey to groupByKey, which shrink a hot key before the shuffle; or use "
           "DataFrames";
  return "the log shows too little of this step to rewrite it; " + by_hand(finding.site.op);
}

/// Each input is called by its table's name, where that is all that feeds it.
std::vector<std::string> input_names(const Finding& finding) {
  std::vector<std::string> names;
  for (const ShuffledSide& side : finding.inputs) {
    const std::string name =
        side.tables.size() == 1 ? side.tables.front().substr(side.tables.front().rfind('.') + 1) : "";
    const bool is_usable = is_variable_name(name) && !std::ranges::contains(names, name);
    const std::string stand_in = side.side ? fmt::format("{}_df", name_of(*side.side)) : "df";
    names.push_back(is_usable ? name : stand_in);
  }
  return names;
}

bool may_quote_values(const Operation& operation) {
  return std::visit(
      []<typename Query>(const Query& query) {
        if constexpr (std::is_same_v<Query, JoinQuery>) {
          return query.predicate || std::ranges::any_of(query.keys, [](const JoinKey& key) {
                   return has_literal(key.left) || has_literal(key.right);
                 });
        } else if constexpr (std::is_same_v<Query, WindowQuery>) {
          // Only a plain name is sure to hold no value.
          auto arguments = query.calls | std::views::transform(&Call::arguments) | std::views::join;
          return std::ranges::any_of(query.keys, has_literal) || !std::ranges::all_of(arguments, is_variable_name);
        } else {
          return std::ranges::any_of(query.keys, has_literal);
        }
      },
      operation);
}

/// Without a count, the key's types are assumed, which only a join's NULL can bear.
bool is_fit_for_code(const BlamedKey& key, bool is_of_join) {
  switch (key.evidence) {
    case Evidence::confirmed:
    case Evidence::likely: return true;
    case Evidence::guess: return is_of_join;
    case Evidence::sampled: break;
  }
  return false;
}

/// Only the best remedy keeps its code, and only if the log and the data told all that it names. The job as it is needs
/// none, and may have what no remedy can write, such as a sliding frame.
void trim_code(Advice& advice, bool knows_values, bool knows_query) {
  for (Remedy& remedy : std::array{std::span(advice.remedies), std::span(advice.rejected)} | std::views::join) {
    const bool lacks_values =
        knows_values ? std::ranges::contains(remedy.hot_keys, KeyText()) : !remedy.hot_keys.empty();
    if (&remedy != advice.remedies.data() || remedy.is_none() || lacks_values || !knows_query) remedy.rewrite.reset();
    if (lacks_values) remedy.hot_keys.clear();
  }
}

void explain_stand_ins(bool is_sql, Advice& advice) {
  const Remedy& best = advice.remedies.front();
  for (const CodeInput& input : advice.inputs) {
    if (!best.rewrite || !best.settings.empty() || (input.name != "df" && !input.name.ends_with("_df"))) continue;
    advice.notes.push_back(fmt::format("{} stands for the rows that reach this step: {}", input.name,
                                       is_sql ? "make it a view of them" : "put your DataFrame there"));
  }
}

/// A figure is a promise, and one is made only for a largest task that shrinks to a third.
bool does_little(const Advice& advice) {
  constexpr int64_t kPromisedRatio = 3;
  const auto largest = [](const Remedy& remedy) {
    const Prediction prediction = remedy.prediction.value_or(Prediction());
    return std::max(prediction.largest_task_rows, prediction.largest_task_output_rows.value_or(0));
  };
  const Remedy& best = advice.remedies.front();
  return !best.is_none() && kPromisedRatio * largest(best) > largest(advice.as_it_is());
}

/// The obstacle's sizes come from the log alone, and the remedy's from a forecast. A report gives one set.
void agree_on_sizes(const Remedy& remedy, Finding& finding) {
  const auto obstacle = std::ranges::find(finding.aqe, "under_threshold", &AqeObstacle::reason);
  if (obstacle == finding.aqe.end() || remedy.name != "aqe_settings") return;
  obstacle->settings.clear();
  for (const auto& [key, value] : remedy.settings) {
    if (key == conf::kSkewThreshold || key == conf::kAdvisorySize || key == conf::kSkewFactor)
      obstacle->settings.push_back(fmt::format("{}={}", key, value));
  }
}

/// AQE's obstacles are found before the key is.
void advise_null_setting(const Application& app, Finding& finding) {
  const bool is_null = !finding.hot_keys.empty() && has_null(finding.hot_keys.front().values);
  if (!is_null || !finding.site.join_type || app.settings_of(nullptr).version < SparkVersion{4, 3}) return;
  finding.aqe.push_back({"null_keys",
                         "this Spark can spread an outer join's NULL keys itself",
                         {"spark.sql.shuffle.spreadNullJoinKeys.enabled=true"}});
}

void correct_forecast(Advice& advice, bool was_counted, int64_t even_rows) {
  auto& best = advice.remedies.front().prediction;
  if (!best) return;
  // The number of files follows from the number of keys, which a log does not have.
  if (!was_counted) best->files.reset();
  // The model takes all keys but the hot ones to be unique on one side. The log tells what they really put out.
  if (best->largest_task_output_rows)
    best->largest_task_output_rows = std::max(*best->largest_task_output_rows, even_rows);
}

Advice plan_finding(const Application& app, std::span<const std::optional<KeyProfile>> counted, bool hides_values,
                    const Finding& finding, Operation operation) {
  const Stage& stage = *app.find_stage(finding.stage, finding.attempt);
  PlanOptions options{.settings = app.settings_of(app.query_of(stage)),
                      .cores = stage.cores > 0 ? stage.cores : kAssumedCores,
                      .input_names = input_names(finding)};
  std::vector<KeyProfile> profiles;
  for (const ShuffledSide& side : finding.inputs) {
    if (!side.rows && !counted[profiles.size()]) throw Error("the log lacks the size of an input");
    if (is_aggregated_twice(side) && !counted[profiles.size()])
      throw Error("the log lacks the rows of the first aggregate");
    options.comes_from_a_join.at(profiles.size()) = std::ranges::contains(side.origin.unreproduced_steps, "a join");
    if (side.shuffle && side.shuffle->partitions != options.settings.initial_shuffle_partitions()) {
      options.settings.shuffle_partitions = std::clamp<int64_t>(side.shuffle->partitions, 1, kMaxPartitions);
      options.settings.initial_partitions = 0;
    }
    profiles.push_back(logged_profile(finding, profiles.size(), counted[profiles.size()],
                                      std::min(kMaxPartitions, options.settings.initial_shuffle_partitions())));
  }

  auto* join = std::get_if<JoinQuery>(&operation);
  if (join != nullptr) {
    // The plan's keys hold their casts, so both sides have one type.
    const size_t typed = counted[0] ? 0 : 1;
    for (auto&& [key, column, other] : std::views::zip(join->keys, profiles[typed].key, profiles[1 - typed].key))
      key.left_type = key.right_type = other.type = column.type;
    if (finding.inputs[0].shuffle && finding.inputs[1].shuffle) options.settings.adaptive_broadcast_bytes = -1;
  }
  if (auto* window = std::get_if<WindowQuery>(&operation); window != nullptr && !counted[0]) {
    for (Call& call : window->calls) call.argument_type = DataType();
  }
  InputCounts inputs;
  for (KeyProfile& profile : profiles) inputs.push_back(std::make_unique<KnownCounts>(std::move(profile)));
  Advice advice = plan_from(operation, inputs, options);
  advice.profiles = {};  // Parts of them are estimates from the log, which are not to be saved.
  advice.notes.append_range(finding.hints);
  if (!advice.remedies.front().is_none()) advice.notes.append_range(finding.code_notes);
  const bool knows_values =
      !hides_values && !finding.hot_keys.empty() && is_fit_for_code(finding.hot_keys.front(), join != nullptr);
  const bool knows_query =
      !std::holds_alternative<AggregateQuery>(operation) && !(hides_values && may_quote_values(operation));
  trim_code(advice, knows_values, knows_query);
  explain_stand_ins(app.runs_sql(stage), advice);
  correct_forecast(advice, counted[0].has_value(),
                   finding.stage_output_rows / options.settings.initial_shuffle_partitions());
  advice.is_suggestion = does_little(advice);
  return advice;
}

}  // namespace

void advise(const Application& app, std::span<const std::optional<KeyProfile>> counted, bool hides_values,
            Finding& finding) {
  advise_null_setting(app, finding);
  if (finding.suggestion) return;
  const Stage& stage = *app.find_stage(finding.stage, finding.attempt);
  if (finding.operation) {
    try {
      finding.fix = plan_finding(app, counted, hides_values, finding, *finding.operation);
      const Remedy& best = finding.fix->remedies.front();
      agree_on_sizes(best, finding);
      const bool copes = best.reason.starts_with("no task is") || best.reason.starts_with("AQE splits");
      // The model counts rows, and knows nothing of what their frames cost.
      const auto* window = std::get_if<WindowQuery>(&*finding.operation);
      if (best.is_none() && copes && window != nullptr && window->frame == Frame::other) {
        finding.fix.reset();
        finding.advice = "from Spark 4.2, spark.sql.window.segmentTree.enabled=true makes wide frames cheaper";
        return;
      }
      if (best.is_none() && !copes && finding.advice.empty()) finding.advice = by_hand(finding.site.op);
      if (best.is_none() || best.rewrite || (hides_values && may_quote_values(*finding.operation))) return;
      if (!hides_values && app.runs_sql(stage))
        finding.how_to_fix = plan_command(*finding.operation, finding.inputs, input_names(finding));
      if (finding.how_to_fix.empty()) finding.how_to_fix = python_call(*finding.operation, input_names(finding));
      return;
    } catch (const Error&) {
      finding.fix.reset();  // The planner's messages are about a query that its caller has typed.
    }
  }
  if (finding.advice.empty()) finding.advice = general_advice(finding, stage);
}

}  // namespace unskew
