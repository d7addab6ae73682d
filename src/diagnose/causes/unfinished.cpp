// A stage that is stuck, was cancelled or ran out of memory. Its slow task has no metrics, or only those of its start.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "diagnose/aqe_obstacles.h"
#include "diagnose/causes.h"
#include "diagnose/site.h"
#include "diagnose/time_lost.h"
#include "diagnose/undone_load.h"
#include "spark/summary.h"

namespace unskew {
namespace {

bool mentions_memory(std::string_view failure) {
  constexpr std::array kSigns = {"outofmemory",  "out of memory", "memory limit", "oomkilled",
                                 "exit code 52", "exit code 137", "code is 137"};
  const std::string lower = to_lower(failure);
  return std::ranges::any_of(kSigns, [&](std::string_view sign) { return lower.contains(sign); });
}

/// The error of the last task that failed, which says more than the stage's summary of it.
std::string_view failure_of(const Stage& stage) {
  const Task* last = nullptr;
  for (const Task& task : stage.tasks) {
    if (task.outcome == Outcome::failed && (last == nullptr || task.finish_ms >= last->finish_ms)) last = &task;
  }
  const bool was_aborted = stage.status == StageStatus::unfinished || stage.failure.starts_with("Job aborted");
  return last != nullptr && was_aborted ? last->failure : stage.failure;
}

Finding describe_ending(const StageView& view) {
  const Stage& stage = view.stage;
  std::set<int32_t> finished;
  int64_t last_success_ms = stage.start_ms;
  for (const Task* task : view.tasks) {
    finished.insert(task->partition);
    last_success_ms = std::max(last_success_ms, task->finish_ms);
  }
  const std::string progress =
      fmt::format("{} of {}", format_exact(std::ssize(finished)), counted(stage.task_count, "task"));
  const std::string_view failure = failure_of(stage);
  const bool was_cancelled = to_lower(stage.failure).contains("cancel");

  Finding finding{.cause = Cause::unfinished,
                  .severity = Severity::warning,
                  .unfinished = true,
                  .time_lost_ms = std::max<int64_t>(0, stage.end_ms - last_success_ms)};
  if (mentions_memory(failure) || mentions_memory(stage.failure)) {
    finding.headline = fmt::format("ran out of memory with {} done", progress);
    finding.severity = Severity::critical;
  } else if (stage.status == StageStatus::failed) {
    finding.headline = fmt::format("{} with {} done", was_cancelled ? "was cancelled" : "failed", progress);

  } else {
    finding.headline = fmt::format("never finished: the log ends with {} done", progress);
  }
  if (!was_cancelled) finding.evidence = failure;
  return finding;
}

/// Nothing while a live stage is merely under way.
std::optional<Finding> describe_wait(const StageView& view) {
  const int64_t typical_ms = median_of(values_of(view.tasks, &TaskMetrics::run_time_ms));
  const auto elapsed = [](const Task* task) { return task->finish_ms - task->launch_ms; };
  std::vector<const Task*> overdue;
  for (const Task& task : view.stage.tasks) {
    if (task.outcome == Outcome::running && is_overdue(elapsed(&task), typical_ms)) overdue.push_back(&task);
  }
  if (view.tasks.empty() || overdue.empty()) return std::nullopt;
  const Task* longest = std::ranges::max(overdue, {}, elapsed);
  return Finding{.cause = Cause::unfinished,
                 .severity = Severity::warning,
                 .unfinished = true,
                 .time_lost_ms = elapsed(longest) - typical_ms,
                 .headline = fmt::format("is waiting for {} of {}: {} so far, against the typical {}",
                                         counted(std::ssize(overdue), "task"), format_exact(view.stage.task_count),
                                         format_duration(elapsed(longest)), format_duration(typical_ms)),
                 .task = longest->partition};
}

/// A later attempt took over, or AQE cancelled a stage that its new plan no longer needed.
bool was_superseded(const StageView& view) {
  const Query* query = view.app.query_of(view.stage);
  return view.app.find_stage(view.stage.id, view.stage.attempt + 1) != nullptr ||
         (query != nullptr && query->succeeded);
}

}  // namespace

std::optional<Finding> find_unfinished(const StageView& view) {
  if (view.stage.status == StageStatus::completed || was_superseded(view)) return std::nullopt;
  const bool is_running = view.app.is_live && view.stage.status == StageStatus::unfinished;
  std::optional<Finding> described = is_running ? describe_wait(view) : describe_ending(view);
  if (!described) return std::nullopt;
  Finding finding = std::move(*described);
  const std::string error = finding.evidence.empty() ? "" : "; " + finding.evidence;

  auto load = skew_in_aqe_sizes(view);
  if (!load) load = skew_in_dead_tasks(view);
  if (!load) load = skew_in_unread_rows(view);
  if (!load) {
    finding.site = site_of_stage(view.plan);

    finding.evidence =
        finding.evidence.empty()
            ? "the log cannot tell whether skew is the cause: nothing in it shows more data for the unfinished tasks"
            : finding.evidence + "; nothing in the log points to skew";
    if (is_running) {
      finding.evidence = "so far, nothing shows more data for the slow task than for the others";
      finding.advice = "take a thread dump of its executor, on the UI's Executors tab";
    } else if (view.stage.status == StageStatus::unfinished) {
      finding.advice =
          "a running job's log lags behind it; cancel the job, which logs the slow task's metrics, and diagnose again";
    }
    return finding;
  }

  const bool reads_source =
      view.stage.input_rdds.empty() || (!view.plan.inputs.empty() && view.plan.inputs.front().is_local);
  finding.site = reads_source ? site_of_stage(view.plan) : site_of_excess(view.plan, load->excess_by_input);
  finding.cause = finding.site.op == Operator::write ? Cause::uneven_write : Cause::hot_key;
  if (reads_source) finding.cause = Cause::uneven_input;
  finding.severity = Severity::critical;
  finding.evidence = load->evidence + error;
  if (load->task) finding.task = load->task;
  finding.aqe = find_aqe_obstacles(view, finding, load->hot_bytes);
  return finding;
}

}  // namespace unskew
