#include "diagnose/compare/parts.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "base/text.h"
#include "diagnose/run_marks.h"
#include "diagnose/site.h"
#include "diagnose/stage_plan.h"

namespace unskew {
namespace {

using Stages = std::vector<const Stage*>;

std::vector<MetricId> metrics_of(const Query* query, MetricKind kind, std::string_view node_name = {}) {
  std::vector<MetricId> ids;
  if (query == nullptr || query->plans.empty()) return ids;
  for (const PlanNode& node : query->plans.back()) {
    if (node_name.empty() || node.name == node_name) ids.append_range(node.metric_ids(kind));
  }
  return ids;
}

/// Where the extension cuts a scan, each piece also reads the rows before its own.
int64_t rows_scanned(const Application& app, const Stage& stage) {
  const std::vector<MetricId> kept = metrics_of(app.query_of(stage), MetricKind::output_rows, "UnskewReadRuns");
  int64_t rows = 0;
  for (const Task* task : stage.successful_tasks()) {
    const int64_t own = task->total_of(kept);
    rows += own > 0 ? own : task->metrics.input_records;
  }
  return stage.is_extensions_own() ? 0 : rows;
}

/// A write has one count, however many attempts its stage took.
void add_files(const Application& app, const Stage& stage, std::set<MetricId>& added, Workload& work) {
  const auto has_written = [](const Task* task) { return task->metrics.output_records > 0; };
  const auto writers = std::ranges::count_if(stage.successful_tasks(), has_written);
  if (writers == 0) return;
  const Query* query = app.query_of(stage);
  for (const MetricId id : metrics_of(query, MetricKind::files_written)) {
    const auto counted = query->driver_metrics.find(id);
    if (counted == query->driver_metrics.end() || counted->second.empty()) continue;
    if (added.insert(id).second) work.files += counted->second.back();
    return;
  }
  work.files += writers;
  work.has_uncounted_files = true;
}

Workload workload_of(const Application& app, const Stages& stages) {
  Workload work{.time_ms = busy_ms_of(stages)};
  std::set<MetricId> file_counts;
  for (const Stage* stage : stages) {
    work.input_rows += rows_scanned(app, *stage);
    add_files(app, *stage, file_counts, work);
    // A cache's input records are its batches.
    const std::vector<MetricId> cached = metrics_of(app.query_of(*stage), MetricKind::output_rows, "InMemoryTableScan");
    for (const Task& task : stage->tasks) {
      const TaskMetrics& m = task.metrics;
      work.task_time_ms += m.run_time_ms;
      work.longest_task_ms = std::max(work.longest_task_ms, m.run_time_ms);
      work.largest_task_rows = std::max({work.largest_task_rows, m.rows_read(), task.total_of(cached)});
      work.spill_bytes += m.disk_spill_bytes;
      ++work.tasks;
      if (task.outcome != Outcome::succeeded) continue;
      work.shuffle_read_bytes += m.shuffle_read_bytes;
      work.shuffle_bytes += m.shuffle_write_bytes;
      work.written_rows += m.output_records;
      if (m.output_records > 0) work.output_rows = work.output_rows.value_or(0) + m.output_records;
    }
  }
  return work;
}

/// The word for an operator that a rewrite keeps, whichever strategy Spark picks for it.
std::string_view operator_word(const PlanNode& node) {
  switch (node.kind) {
    case NodeKind::shuffled_join:
    case NodeKind::broadcast_join: return "join";
    case NodeKind::aggregate: return is_partial(node) ? "" : "aggregate";
    case NodeKind::window: return "window";
    case NodeKind::write: return "write";
    default: return "";
  }
}

/// The rows that `node` puts out in `stage`, where its own count or those below it tell.
std::optional<int64_t> rows_out_of(const StagePlan& plan, NodeId node, const Stage& stage) {
  const PlanNode& at = plan[node];
  if (at.kind == NodeKind::shuffle) return stage_total(stage, at, MetricKind::records_read);
  if (at.kind != NodeKind::write && at.kind != NodeKind::union_all && !at.metric_ids(MetricKind::output_rows).empty())
    return stage_total(stage, at, MetricKind::output_rows);
  if (at.role() == NodeRole::limit || at.kind == NodeKind::group_limit || at.kind == NodeKind::unknown ||
      at.role() == NodeRole::pieces || at.children.empty())
    return std::nullopt;
  int64_t rows = 0;
  for (const NodeId child : inputs_of(*plan.plan, node)) {
    const std::optional<int64_t> part = rows_out_of(plan, child, stage);
    if (!part) return std::nullopt;
    rows += *part;
  }
  return rows;
}

StagePart stage_part(const Application& app, const Stages& attempts, const StagePlan& plan) {
  const Stage& last = *attempts.back();
  StagePart stage{.part = {.id = last.id, .work = workload_of(app, attempts)}};
  const int64_t shuffled_rows = total_of(last.successful_tasks(), &TaskMetrics::shuffle_write_records);
  stage.features[shuffled_rows > 0 ? "feeds a shuffle" : "gives a result"] = 2;
  if (shuffled_rows > 0 && attempts.size() == 1) stage.part.work.output_rows = shuffled_rows;
  if (last.is_extensions_own()) {
    stage.part.label = abbreviate(last.call_site, 60);
    stage.features = {{"call:" + last.call_site, 2}};
    return stage;
  }
  if (plan.plan == nullptr) {
    stage.part.label = abbreviate(useful_call_site(last.call_site), 60);
    stage.features["call:" + last.call_site] = 2;
    stage.features["method:" + last.call_site.substr(0, last.call_site.find(' '))] = 2;
    return stage;
  }
  const Site site = site_of_stage(plan);
  stage.part.label = describe(Site{.op = site.op,
                                   .join_type = site.join_type,
                                   .key_columns = site.key_columns,
                                   .tables = site.op == Operator::scan ? site.tables : std::vector<std::string>()});
  const auto is_cache = [&](NodeId node) { return plan[node].role() == NodeRole::cache; };
  if (stage.part.label.empty() && std::ranges::any_of(plan.nodes, is_cache)) stage.part.label = "read of a cache";
  for (const std::string& table : tables_below(*plan.plan, plan.nodes.front()))
    stage.features["table:" + without_run_marks(table)] = 2;
  stage.features[fmt::format("mainly:{}", name_of(site.op))] = 4;
  for (const std::string& column : site.key_columns) stage.features["key:" + column] = 1;
  for (const NodeId node : plan.nodes) {
    if (const std::string_view word = operator_word(plan[node]); !word.empty()) stage.features[std::string(word)] = 2;
  }
  stage.features[plan.inputs.empty() ? "reads a source" : "reads a shuffle"] = 1;
  return stage;
}

void describe_plan(const Plan& plan, QueryPart& query) {
  // What a query ends in, such as a write and its target, outlasts any rewrite of how it gets there.
  const PlanNode& root = plan[skip_wrappers(plan, 0)];
  if (root.kind == NodeKind::write) {
    query.features["root:" + root.name] = 3;
    query.features["target:" + without_run_marks(root.as<WriteSpec>().target)] = 3;
  }
  for (const auto& [id, node] : std::views::enumerate(plan)) {
    if (const std::string_view word = operator_word(node); !word.empty()) query.features[std::string(word)] = 2;
    if (node.kind == NodeKind::scan) {
      for (const std::string& table : tables_below(plan, static_cast<NodeId>(id)))
        query.features["table:" + without_run_marks(table)] = 2;
    }
    query.has_pieces |= node.role() == NodeRole::pieces;
    query.shuffled_joins += node.kind == NodeKind::shuffled_join ? 1 : 0;
    query.broadcast_joins += node.kind == NodeKind::broadcast_join ? 1 : 0;
  }
}

/// Its rows are a table's files and not its data, so a cure changes their number.
bool lists_deltas_files(const Plan& plan) {
  return std::ranges::all_of(plan,
                             [](const PlanNode& node) {
                               return node.kind != NodeKind::scan || node.text.contains("Delta Table State") ||
                                      node.text.contains("DeltaLogFileIndex") ||
                                      (node.text.contains("partitionValues#") && node.text.contains("dataChange#") &&
                                       node.text.contains("deletionVector#"));
                             }) &&
         std::ranges::contains(plan, NodeKind::scan, &PlanNode::kind);
}

QueryPart query_part(const Application& app, const Lineage& lineage, const Stages& stages) {
  const Stage& last = *stages.back();
  QueryPart query{.part = {.id = last.query, .label = "RDD jobs", .work = workload_of(app, stages)},
                  .query = app.query_of(last),
                  .app = &app,
                  .is_unskews_own = last.query && app.is_unskews_own(last)};
  StagePlan plan;  // In the end, that of the last stage.
  for (const auto attempts :
       stages | std::views::chunk_by([](const Stage* a, const Stage* b) { return a->id == b->id; })) {
    plan = locate_stage(app, lineage, *attempts.back());
    query.stages.push_back(stage_part(app, Stages(std::from_range, attempts), plan));
    if (attempts.back()->is_extensions_own()) query.extension_task_ms += query.stages.back().part.work.task_time_ms;
  }
  if (query.query == nullptr) return query;

  query.part.label = abbreviate(useful_call_site(query.query->description), 80);
  query.features["description:" + without_run_marks(query.query->description)] = 2;
  query.features["action:" + query.query->description.substr(0, query.query->description.find(' '))] = 1;
  if (!query.query->plans.empty()) describe_plan(query.query->plans.back(), query);

  std::optional<int64_t>& rows = query.part.work.output_rows;
  if (!rows && query.query->succeeded && plan.plan != nullptr && !lists_deltas_files(*plan.plan) && last.attempt == 0 &&
      !app.is_live) {
    rows = rows_out_of(plan, 0, last);
    query.stages.back().part.work.output_rows = rows;
  }
  return query;
}

}  // namespace

std::vector<QueryPart> query_parts(const Diagnosis& diagnosis) {
  const Application& app = diagnosis.application;
  std::map<std::optional<int64_t>, Stages> stages_of_query;
  for (const Stage& stage : app.stages) stages_of_query[stage.query].push_back(&stage);
  std::map<std::optional<int64_t>, std::vector<const Finding*>> findings_of_query;
  for (const Finding& finding : diagnosis.findings)
    findings_of_query[app.find_stage(finding.stage, finding.attempt)->query].push_back(&finding);

  const Lineage lineage(app);
  std::vector<QueryPart> queries;
  for (const auto& [id, stages] : stages_of_query) {
    queries.push_back(query_part(app, lineage, stages));
    queries.back().findings = findings_of_query[id];
  }
  return queries;
}

Workload workload_of(const Application& app) {
  Stages stages(std::from_range, app.stages | std::views::transform([](const Stage& stage) { return &stage; }));
  Workload work = workload_of(app, stages);
  // unskew's own queries cost time, but their tasks say nothing of the job's balance.
  if (std::erase_if(stages, [&](const Stage* stage) { return app.is_unskews_own(*stage); }) > 0)
    work.largest_task_rows = workload_of(app, stages).largest_task_rows;
  return work;
}

}  // namespace unskew
