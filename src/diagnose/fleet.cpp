#include "diagnose/fleet.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "base/text.h"
#include "diagnose/compare/parts.h"
#include "diagnose/run_marks.h"
#include "diagnose/site.h"
#include "diagnose/time_lost.h"

namespace unskew {
namespace {

/// Names that a platform gives to every application, and that therefore tell no job from another.
bool is_generic(std::string_view name) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"", "*", "databricks shell", "pyspark-shell", "pysparkshell", "spark shell", "sparksql::*", "livy-session-*"});
  return std::ranges::contains(kNames, to_lower(name));
}

std::string job_of(const Application& app) {
  std::string name = without_run_marks(abbreviate(app.name, 200));
  if (!is_generic(name)) return name;
  std::set<std::string> tables;
  for (const auto& [id, query] : app.queries) {
    if (!query.plans.empty())
      tables.insert_range(tables_below(query.plans.back(), 0) | std::views::transform(without_run_marks));
  }
  if (tables.empty()) return name.empty() ? app.source : name;
  return std::string(trim(fmt::format("{} ({})", name, fmt::join(tables, ", "))));
}

Savings savings_of(const Finding& finding, int64_t lost_ms, int64_t cores) {
  const Outlook outlook =
      finding.extension.value_or(Outlook{.code = "imbalance", .reason = "no one key or file stands out"});
  if (!outlook.code.empty()) {
    const std::string_view lead = outlook.verdict == Outlook::Verdict::unknown ? "it is cut only if " : "";
    return {.left = {{outlook.code, {fmt::format("{}{}", lead, outlook.reason), 1, lost_ms}}}};
  }
  return {.time_ms = outlook.gain_ms,
          .observed_ms = outlook.is_recorded() ? outlook.gain_ms : 0,
          .core_hours = static_cast<double>(outlook.gain_ms) * static_cast<double>(cores) / kMillisPerHour,
          .unfinished_stages = finding.unfinished ? 1 : 0};
}

RunCost cost_of(const Application& app) {
  const Workload work = workload_of(app);
  RunCost cost{.wall_ms = app.end_ms - app.start_ms,
               .core_ms = app.core_ms,
               .task_ms = work.task_time_ms,
               .files = work.files,
               .input_rows = work.input_rows,
               .has_uncounted_files = work.has_uncounted_files};
  for (const Stage& stage : app.stages | std::views::filter(&Stage::is_extensions_own))
    cost.extension_task_ms += total_of(stage.successful_tasks(), &TaskMetrics::run_time_ms);
  return cost;
}

}  // namespace

FleetRun summarize_run(const Diagnosis& diagnosis, size_t index) {
  const Application& app = diagnosis.application;
  FleetRun run{
      .index = index,
      .id = app.id,
      .source = app.source,
      .job = job_of(app),
      .cost = cost_of(app),
      .has_finished = app.ended && !app.has_failed && std::ranges::none_of(diagnosis.findings, &Finding::unfinished)};

  std::map<const Stage*, std::pair<int64_t, const Finding*>> costliest;
  for (const Finding& finding : diagnosis.findings) {
    if (is_handled(finding.cause)) continue;
    if (!run.severity || finding.severity > *run.severity) {
      const std::string site = describe(finding.site);
      run.severity = finding.severity;
      run.finding =
          fmt::format("{}{}{}{}", finding.unfinished && finding.cause != Cause::unfinished ? "unfinished, " : "",
                      name_of(finding.cause), site.empty() ? "" : ": ", site);
    }
    if (!is_data_skew(finding.cause)) continue;
    const Stage* stage = app.find_stage(finding.stage, finding.attempt);
    // A stage that never finished has nothing to show for any of its time.
    const int64_t wasted_ms = finding.unfinished ? std::max<int64_t>(1, stage->end_ms - stage->start_ms) : 0;
    if (const int64_t lost = std::max(finding.time_lost_ms, wasted_ms); lost >= costliest[stage].first)
      costliest[stage] = {lost, &finding};
  }
  for (const auto& [stage, worst] : costliest) {
    const auto& [lost, finding] = worst;
    run.time_lost_ms += lost;
    const int64_t cores = stage->cores > 0 ? stage->cores : peak_concurrency(*stage);
    run.core_hours_lost += static_cast<double>(lost) * static_cast<double>(cores) / kMillisPerHour;
    run.savings += savings_of(*finding, lost, cores);
  }
  // Stages that wait side by side cannot lose more than the run took.
  if (const int64_t busy_ms = app.busy_ms(); run.time_lost_ms > busy_ms) {
    const double share = ratio(busy_ms, run.time_lost_ms);
    run.core_hours_lost *= share;
    run.savings.core_hours *= share;
    for (int64_t* time_ms : {&run.savings.time_ms, &run.savings.observed_ms}) *time_ms = scaled(*time_ms, share);
    for (Savings::Left& left : run.savings.left | std::views::values)
      left.time_lost_ms = scaled(left.time_lost_ms, share);
    run.time_lost_ms = busy_ms;
  }
  return run;
}

std::vector<FleetJob> rank_jobs(std::vector<FleetRun> runs) {
  std::ranges::stable_sort(runs, std::greater{}, [](const FleetRun& run) {
    return std::tuple(run.core_hours_lost, run.time_lost_ms, run.severity);
  });
  std::vector<FleetJob> jobs;
  std::map<std::string, size_t> position_of_job;
  for (FleetRun& run : runs) {
    const auto [entry, is_new] = position_of_job.try_emplace(run.job, jobs.size());
    if (is_new) jobs.push_back({.name = run.job});
    FleetJob& job = jobs[entry->second];
    job.time_lost_ms += run.time_lost_ms;
    job.core_hours_lost += run.core_hours_lost;
    job.savings += run.savings;
    job.runs.push_back(std::move(run));
  }
  std::ranges::stable_sort(jobs, std::greater{},
                           [](const FleetJob& job) { return std::pair(job.core_hours_lost, job.time_lost_ms); });
  return jobs;
}

}  // namespace unskew
