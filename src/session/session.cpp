#include "session/session.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "base/text.h"
#include "model/printed_plan.h"
#include "session/explain_text.h"

namespace unskew {
namespace {

/// Spark's default is a gigabyte, and a bare number counts mebibytes.
std::optional<int64_t> memory_of(const std::optional<std::string>& setting) {
  const std::string size = setting.value_or("1g");
  try {
    return parse_bytes(parse_number<int64_t>(size) ? size + "m" : size);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

Session::Session(SparkLink& spark)
    : link(spark), settings(parse_spark_version(spark.version()).value_or(SparkVersion())) {
  const std::vector<std::string> keys = Settings::known_keys();
  for (const auto& [key, value] : std::views::zip(keys, link.settings(keys))) {
    try {
      if (value) settings.set(key, *value);
    } catch (const Error&) {
      continue;  // A vendor's own value, such as "auto" partitions, leaves Spark's default.
    }
  }
  const TextRow cluster = link.settings({"spark.master", "spark.driver.memory", "spark.executor.memory"});
  const std::string master = cluster.at(0).value_or("");
  is_local = master == "local" || master.starts_with("local[");
  if (!master.empty()) memory_bytes = std::min(memory_of(cluster.at(1)), memory_of(cluster.at(is_local ? 1 : 2)));
  cores = range_splits(link.explain({"SELECT * FROM range(1)"}, "simple")).value_or(kAssumedCores);
}

SparkFrame::SparkFrame(const Session& session, Probe source)
    : rows(std::move(source)),
      columns(session.link.columns(rows)),
      estimated_bytes(estimated_size(session.link.explain(rows, "cost"))),
      unstable_columns(ambiguous_names(columns, session.settings.names())),
      names(session.settings.names()) {
  const std::string plan = session.link.explain(rows, "formatted");
  const Plan nodes = parse_formatted_plan(plan).plan;
  has_join = std::ranges::any_of(nodes, [](const PlanNode& node) {
    return node.kind == NodeKind::shuffled_join || node.kind == NodeKind::broadcast_join;
  });
  is_scan = !nodes.empty() && std::ranges::all_of(nodes, [](const PlanNode& node) {
    return node.scan || node.kind == NodeKind::wrapper || node.kind == NodeKind::project ||
           node.kind == NodeKind::filter;
  });
  is_filtered = std::ranges::any_of(nodes, [](const PlanNode& node) {
    const auto only_drops_nulls = [](const Expr& term) { return term.is(Expr::Kind::call, "isnotnull"); };
    return node.kind == NodeKind::filter &&
           !std::ranges::all_of(conjuncts_of(node.as<FilterSpec>().condition), only_drops_nulls);
  });
  unrepeatable_step = find_unrepeatable_step(plan);
  // A plan shows only a function's name, and a UDF may bear that of a built-in one.
  if (unrepeatable_step.empty() && session.link.has_nondeterministic_step(rows))
    unrepeatable_step = "a function that Spark marks as non-deterministic";
  for (const NamedType& column : columns) {
    if (!unrepeatable_step.empty() && is_computed(plan, column.name)) unstable_columns.push_back(column.name);
  }
}

void SparkFrame::declare_deterministic(bool is_deterministic) {
  if (is_deterministic) unstable_columns = ambiguous_names(columns, names);
  unrepeatable_step = is_deterministic ? "" : "deterministic=False";
}

const NamedType* find_column(const std::vector<NamedType>& columns, std::string_view name, NameMatcher names) {
  if (std::ranges::count(columns, name, &NamedType::name) == 1)
    return &*std::ranges::find(columns, name, &NamedType::name);
  const auto is_named = [&](const NamedType& column) { return names(column.name, name); };
  return std::ranges::count_if(columns, is_named) == 1 ? &*std::ranges::find_if(columns, is_named) : nullptr;
}

const NamedType& require_column(const std::vector<NamedType>& columns, std::string_view name, NameMatcher names) {
  if (const NamedType* column = find_column(columns, name, names)) return *column;
  throw Error("the DataFrame has no single column '{}'. Its columns are: {}", name,
              join(std::vector(std::from_range, columns | std::views::transform(&NamedType::name))));
}

std::vector<std::string> ambiguous_names(const std::vector<NamedType>& columns, NameMatcher names) {
  const auto spelling = [&](const NamedType& column) {
    return names.is_case_sensitive ? column.name : to_lower(column.name);
  };
  std::map<std::string, int> counts;
  for (const NamedType& column : columns) ++counts[spelling(column)];
  std::vector<std::string> ambiguous;
  for (const NamedType& column : columns) {
    if (counts[spelling(column)] > 1) ambiguous.push_back(column.name);
  }
  return ambiguous;
}

}  // namespace unskew
