#include "model/diagnosis_json.h"

#include <fmt/compile.h>

#include "base/parallel.h"
#include "base/text.h"
#include "model/json.h"
#include "model/summary_metrics.h"
#include "spark/summary.h"

namespace unskew {
namespace {

/// Stages are most of a report, and nearly all numbers, so they skip the JSON tree.
std::string stage_json(const Stage& stage) {
  const std::vector<const Task*> tasks = stage.successful_tasks();
  fmt::memory_buffer summaries;
  const fmt::appender out(summaries);
  for (const SummaryMetric& metric : kSummaryMetrics) {
    const Summary s = summarize(values_of(tasks, metric.member));
    fmt::format_to(out, FMT_COMPILE(R"({}"{}":[)"), summaries.size() > 0 ? "," : "", metric.json_name);
    if (!tasks.empty()) fmt::format_to(out, FMT_COMPILE("{},{},{},{},{}"), s.min, s.p25, s.median, s.p75, s.max);
    summaries.push_back(']');
  }
  return fmt::format(R"({{"id":{},"attempt":{},"status":"{}","call_site":{},"query":{},"tasks":{},)"
                     R"("successful_tasks":{},"duration_ms":{},"summary":{{{}}}}})",
                     stage.id, stage.attempt, name_of(stage.status), dump(stage.call_site), dump(or_null(stage.query)),
                     stage.task_count, tasks.size(), stage.end_ms - stage.start_ms, fmt::to_string(summaries));
}

Json blamed_key_json(const BlamedKey& key) {
  Json json = values_json(key.values);
  json.update({{"rows", or_null(key.rows)},
               {"share", or_null(key.share)},
               {"partition", or_null(key.partition)},
               {"evidence", name_of(key.evidence)},
               {"side", name_or_null(key.side)},
               {"left_rows", or_null(key.left_rows)},
               {"right_rows", or_null(key.right_rows)}});
  return json;
}

Json fix_json(const Advice& advice, const CodeWriter& write_code) {
  const Prediction before = advice.as_it_is().prediction.value_or(Prediction());
  Json json = remedy_json(advice, advice.remedies.front(), write_code);
  json.erase("rewrite");
  json.update({{"largest_task_rows_before", before.largest_task_rows},
               {"shuffle_bytes_before", before.shuffle_bytes},
               {"notes", advice.notes},
               {"is_suggestion", advice.is_suggestion}});
  return json;
}

Json savings_json(const Savings& savings) {
  const auto left_json = [](const auto& entry) {
    const auto& [code, left] = entry;
    return Json{{"code", code}, {"reason", left.reason}, {"stages", left.stages}, {"time_lost_ms", left.time_lost_ms}};
  };
  return {{"time_ms", savings.time_ms},
          {"observed_ms", savings.observed_ms},
          {"core_hours", savings.core_hours},
          {"unfinished_stages", savings.unfinished_stages},
          {"left", array_of(savings.left, left_json)}};
}

Json outlook_json(const Outlook& outlook) {
  return {{"verdict", name_of(outlook.verdict)},    {"code", text_or_null(outlook.code)},
          {"reason", text_or_null(outlook.reason)}, {"gain_ms", outlook.gain_ms},
          {"by_history", outlook.by_history},       {"failed_to_load", outlook.failed_to_load}};
}

Json fleet_run_json(const FleetRun& run) {
  return {{"application", run.index},
          {"id", text_or_null(run.id)},
          {"source", run.source},
          {"time_lost_ms", run.time_lost_ms},
          {"core_hours_lost", run.core_hours_lost},
          {"severity", name_or_null(run.severity)}};
}

Json job_json(const FleetJob& job) {
  return {{"job", job.name},
          {"time_lost_ms", job.time_lost_ms},
          {"core_hours_lost", job.core_hours_lost},
          {"savings", savings_json(job.savings)},
          {"runs", array_of(job.runs, fleet_run_json)}};
}

Json suggestion_json(const Suggestion& suggestion) {
  return {{"text", suggestion.text},
          {"settings", suggestion.settings},
          {"code", text_or_null(suggestion.code)},
          {"sql", text_or_null(suggestion.sql)}};
}

}  // namespace

Json finding_json(const Finding& finding, const Stage& stage, const CodeWriter& write_code) {
  const Outlook outlook = finding.extension.value_or(Outlook());
  Json aqe = Json::array();
  for (const AqeObstacle& obstacle : finding.aqe) {
    aqe.push_back({{"reason", obstacle.reason}, {"message", obstacle.message}, {"settings", obstacle.settings}});
  }
  return {{"stage", finding.stage},
          {"attempt", finding.attempt},
          {"cause", name_of(finding.cause)},
          {"severity", name_of(finding.severity)},
          {"time_lost_ms", finding.time_lost_ms},
          {"data_skew", is_data_skew(finding.cause)},
          {"unfinished", finding.unfinished},
          {"cancelled_stages", finding.cancelled_stages},
          {"headline", fmt::format("stage {} {}", finding.stage, finding.headline)},
          {"evidence", finding.evidence},
          {"advice", text_or_null(finding.suggestion ? finding.suggestion->text : finding.advice)},
          {"query", or_null(stage.query)},
          {"description", text_or_null(stage.description)},
          {"call_site", stage.call_site},
          {"task", or_null(finding.task)},
          {"operator", name_of(finding.site.op)},
          {"join_type", name_or_null(finding.site.join_type)},
          {"key_columns", finding.site.key_columns},
          {"side", name_or_null(finding.site.side)},
          {"tables", finding.site.tables},
          {"aqe", aqe},
          {"hot_keys", array_of(finding.hot_keys, blamed_key_json)},
          {"key_note", text_or_null(finding.key_note)},
          {"key_query", text_or_null(finding.key_query)},
          {"files", array_of(finding.files, file_json)},
          {"extension", finding.extension ? outlook_json(outlook) : Json()},
          {"extension_options", outlook.options},
          {"extension_left", outlook.verdict == Outlook::Verdict::skipped ? Json(outlook.reason) : Json()},
          {"suggestion", finding.suggestion ? suggestion_json(*finding.suggestion) : Json()},
          {"how_to_fix", text_or_null(finding.how_to_fix)},
          {"fix", finding.fix ? fix_json(*finding.fix, write_code) : Json()}};
}

std::string to_json(const Diagnosis& diagnosis, const CodeWriter& write_code, std::optional<int32_t> only_stage) {
  const Application& app = diagnosis.application;
  const Json facts = {{"id", text_or_null(app.id)},
                      {"attempt", text_or_null(app.attempt)},
                      {"name", text_or_null(app.name)},
                      {"source", app.source},
                      {"spark_version", text_or_null(app.spark_version)},
                      {"ended", app.ended},
                      {"duration_ms", app.end_ms - app.start_ms},
                      {"busy_ms", app.busy_ms()},
                      {"warnings", app.warnings}};
  const std::vector<std::string> findings = parallel_map(diagnosis.findings, [&](const Finding& finding) {
    return dump(finding_json(finding, *app.find_stage(finding.stage, finding.attempt), write_code));
  });
  std::vector<std::string> stages = parallel_map(app.stages, [&](const Stage& stage) {
    return only_stage.value_or(stage.id) == stage.id ? stage_json(stage) : "";
  });
  std::erase(stages, "");
  std::string open_object = dump(facts);
  open_object.pop_back();
  return fmt::format(R"({},"findings":[{}],"stages":[{}]}})", open_object, join(findings, ","), join(stages, ","));
}

void write_diagnoses(size_t count, const std::function<std::string(size_t)>& application, const Fleet& fleet,
                     std::ostream& out) {
  out << fmt::format(R"({{"schema":{},"kind":"unskew.diagnosis","applications":[)", kJsonSchema);
  for (size_t i = 0; i < count; ++i) out << (i > 0 ? ",\n" : "") << application(i);
  out << fmt::format("],\"fleet\":{},\"savings\":{},\"skipped\":{}}}\n", dump(array_of(fleet.jobs, job_json)),
                     dump(savings_json(fleet.savings())), dump(fleet.skipped));
}

}  // namespace unskew
