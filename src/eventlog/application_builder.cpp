#include "eventlog/application_builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "eventlog/reconcile.h"
#include "model/batched_shuffles.h"

namespace unskew {
namespace {

/// The metrics of the shuffles that AQE had started when it logged `plan`.
std::set<MetricId> started_shuffle_metrics(const Plan& plan) {
  std::set<MetricId> ids;
  for (const PlanNode& node : plan) {
    if (node.kind != NodeKind::wrapper || node.role() != NodeRole::shuffle_stage) continue;
    for (const PlanMetric& metric : plan[skip_wrappers(plan, node.children.front())].metrics) ids.insert(metric.id);
  }
  return ids;
}

}  // namespace

bool ApplicationBuilder::is_superseded_by(const event::Any& event) const {
  if (!started_) return false;
  if (const auto* start = std::get_if<event::LogStarted>(&event)) return start->databricks_part.value_or(0) == 0;
  const auto* start = std::get_if<event::ApplicationStarted>(&event);
  return start != nullptr && start->id != app_.id;
}

void ApplicationBuilder::add(event::Any event) {
  std::visit([this](auto& specific) { this->on(std::move(specific)); }, event);
}

void ApplicationBuilder::on(event::LogStarted start) {
  app_.spark_version = std::move(start.spark_version);
  if (!start.databricks_part) return;
  if (*start.databricks_part > next_databricks_part_) {
    app_.warnings.push_back(
        fmt::format("this rolling log lacks {} before its part number {}, with all events in between",
                    counted(*start.databricks_part - next_databricks_part_, "part"), *start.databricks_part));
  }
  next_databricks_part_ = *start.databricks_part + 1;
  // Databricks coalesces by rules of its own. Assuming the largest tasks keeps them from being mistaken for skew.
  app_.settings.try_emplace(std::string(conf::kParallelismFirst), "false");
}

void ApplicationBuilder::on(event::EnvironmentUpdated update) {
  update.settings.merge(app_.settings);
  app_.settings = std::move(update.settings);
  app_.runtime = std::move(update.runtime);
}

void ApplicationBuilder::on(event::ApplicationStarted start) {
  started_ = true;
  app_.id = std::move(start.id);
  app_.attempt = std::move(start.attempt);
  app_.name = std::move(start.name);
  app_.start_ms = start.time_ms;
  saw_time(start.time_ms);
}

void ApplicationBuilder::on(event::ApplicationEnded end) {
  app_.ended = true;
  app_.has_failed = end.has_failed;
  saw_time(end.time_ms);
}

void ApplicationBuilder::on(const event::ExecutorChanged& change) {
  hold_cores_until(change.time_ms);
  cores_ += change.cores - std::exchange(executor_cores_[change.id], change.cores);
}

void ApplicationBuilder::on(event::JobStarted job) {
  saw_time(job.time_ms);
  running_jobs_.insert_or_assign(job.id, std::move(job));
}

void ApplicationBuilder::on(event::JobEnded end) {
  saw_time(end.time_ms);
  running_jobs_.erase(end.id);
}

void ApplicationBuilder::on(event::StageChanged change) {
  Stage& update = change.stage;
  Stage& known = stage(update.id, update.attempt);
  saw_time(update.start_ms);
  saw_time(update.end_ms);
  if (!update.query) update.query = known.query;
  if (update.description.empty()) update.description = std::move(known.description);
  update.cores = known.cores;
  update.tasks = std::move(known.tasks);
  update.tasks.shrink_to_fit();
  known = std::move(update);
}

void ApplicationBuilder::on(event::TaskEnded end) {
  const auto [entry, is_new] = executor_index_.try_emplace(end.executor.id, app_.executors.size());
  if (is_new) app_.executors.push_back(std::move(end.executor));
  end.task.executor = entry->second;
  saw_time(end.task.launch_ms);
  saw_time(end.task.finish_ms);
  stage(end.stage, end.attempt).tasks.push_back(std::move(end.task));
}

void ApplicationBuilder::on(event::QueryPlanned planned) {
  Query& query = app_.queries[planned.id];
  if (query.description.empty()) query.description = std::move(planned.description);
  query.settings.merge(planned.settings);
  if (planned.plan.empty()) return;
  if (!query.plans.empty() &&
      std::ranges::includes(started_shuffle_metrics(planned.plan), started_shuffle_metrics(query.plans.back()))) {
    query.plans.pop_back();
  }
  planned.plan.shrink_to_fit();
  query.plans.push_back(std::move(planned.plan));
}

void ApplicationBuilder::on(event::QueryEnded end) { app_.queries[end.id].succeeded = end.succeeded; }

void ApplicationBuilder::on(event::DriverMetricsUpdated update) {
  auto& known = app_.queries[update.query].driver_metrics;
  for (auto& [id, values] : update.values) known[id] = std::move(values);
  app_.has_run_extension |= !update.records.empty();
  app_.queries[update.query].records.append_range(update.records | std::views::as_rvalue);
}

/// A stage that is first seen through a task, because its submission was lost, is described by its job.
Stage& ApplicationBuilder::stage(int32_t id, int32_t attempt) {
  const auto [entry, is_new] = stages_.try_emplace({id, attempt});
  Stage& found = entry->second;
  if (!is_new) return found;
  for (const auto& [job_id, job] : running_jobs_) {
    if (const auto listed = std::ranges::find(job.stages, id, &Stage::id); listed != job.stages.end()) found = *listed;
  }
  found.id = id;
  found.attempt = attempt;
  found.cores = cores_;
  return found;
}

void ApplicationBuilder::hold_cores_until(int64_t time_ms) {
  if (time_ms <= cores_since_ms_) return;
  const int64_t held_ms = cores_since_ms_ == 0 ? 0 : time_ms - cores_since_ms_;
  app_.core_ms += std::min(scaled(held_ms, static_cast<double>(cores_)), event::kMaxAmount);
  cores_since_ms_ = time_ms;
}

void ApplicationBuilder::saw_time(int64_t time_ms) {
  if (app_.start_ms == 0) app_.start_ms = time_ms;
  app_.end_ms = std::max(app_.end_ms, time_ms);
}

/// Spark flushes its log when a job starts or a stage ends, but not when a stage starts. So a stage that is stuck
/// may be absent, though its job is there and everything that it reads has been written.
void ApplicationBuilder::add_unlogged_stages() {
  std::set<int64_t> written;
  for (const auto& [key, known] : stages_) {
    if (known.status == StageStatus::completed) written.insert(known.output_rdd);
  }
  const auto is_written = [&](int64_t rdd) { return written.contains(rdd); };
  for (const auto& [job_id, job] : running_jobs_) {
    const auto is_running = [&](const Stage& listed) {
      const auto found = stages_.find({listed.id, 0});
      return found != stages_.end() && found->second.status != StageStatus::completed;
    };
    if (std::ranges::any_of(job.stages, is_running)) continue;
    const Stage* next = nullptr;
    for (const Stage& listed : job.stages) {
      const bool is_ready = !is_written(listed.output_rdd) && std::ranges::all_of(listed.input_rdds, is_written);
      if (is_ready && (next == nullptr || listed.id > next->id)) next = &listed;
    }
    if (next != nullptr) stage(next->id, 0);
  }
}

Application ApplicationBuilder::finish() && {
  add_unlogged_stages();
  hold_cores_until(app_.end_ms);
  std::set<int32_t> in_running_jobs;
  for (const auto& [job_id, job] : running_jobs_) {
    for (const Stage& listed : job.stages) in_running_jobs.insert(listed.id);
  }
  app_.stages.reserve(stages_.size());
  for (auto& [key, known] : stages_) app_.stages.push_back(std::move(known));
  if (!started_) {
    app_.warnings.emplace_back("the start of the log is missing, so Spark's default settings are assumed");
  }
  reconcile(app_, in_running_jobs);
  count_rows_of_batches(app_);
  return std::move(app_);
}

}  // namespace unskew
