#include "eventlog/reconcile.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/parallel.h"

namespace unskew {
namespace {

/// A task ends a second time when its output is lost. As in the Spark UI, the later end stands.
void keep_last_ends(std::vector<Task>& tasks) {
  std::vector<Task*> order;
  order.reserve(tasks.size());
  for (Task& task : tasks) order.push_back(&task);
  std::ranges::sort(order, {}, [](Task* task) { return std::tuple(task->partition, task->id, task); });
  std::vector<Task> kept;
  kept.reserve(tasks.size());
  for (Task* task : order) {
    if (!kept.empty() && kept.back().id == task->id) kept.pop_back();
    kept.push_back(std::move(*task));
  }
  tasks = std::move(kept);
}

void settle_times(Stage& stage, int64_t log_end_ms) {
  if (stage.status == StageStatus::unfinished) stage.end_ms = log_end_ms;
  if (stage.end_ms == 0 && !stage.tasks.empty())
    stage.end_ms = std::ranges::max(stage.tasks, {}, &Task::finish_ms).finish_ms;
  if (stage.start_ms == 0) {
    stage.start_ms = stage.tasks.empty() ? stage.end_ms : std::ranges::min(stage.tasks, {}, &Task::launch_ms).launch_ms;
  }
  stage.end_ms = std::max(stage.end_ms, stage.start_ms);
}

/// Its job ended without it, or every task succeeded: either way, only the event is missing.
bool has_lost_its_end(const Stage& stage, const std::set<int32_t>& in_running_jobs) {
  if (stage.status != StageStatus::unfinished) return false;
  return !in_running_jobs.contains(stage.id) && stage.task_count > 0 &&
         std::ssize(stage.successful_tasks()) >= stage.task_count;
}

}  // namespace

void reconcile(Application& app, const std::set<int32_t>& in_running_jobs) {
  constexpr size_t kMaxListed = 8;
  int64_t missing_tasks = 0;
  std::vector<int32_t> incomplete_stages;
  for_each_index(app.stages.size(), [&](size_t i) { keep_last_ends(app.stages[i].tasks); });
  for (Stage& stage : app.stages) {
    if (has_lost_its_end(stage, in_running_jobs)) stage.status = StageStatus::completed;
    if (stage.task_count <= 0) stage.task_count = std::ssize(stage.tasks);
    settle_times(stage, app.end_ms);
    // A retried stage also completes when tasks of an earlier attempt finish its work.
    if (stage.status == StageStatus::completed && stage.attempt == 0 && std::ssize(stage.tasks) < stage.task_count) {
      missing_tasks += stage.task_count - std::ssize(stage.tasks);
      incomplete_stages.push_back(stage.id);
    }
  }
  if (missing_tasks > 0) {
    app.warnings.push_back(fmt::format("the log lacks {} of stage {}{}; summaries cover the rest",
                                       counted(missing_tasks, "task"),
                                       fmt::join(incomplete_stages | std::views::take(kMaxListed), ", "),
                                       incomplete_stages.size() > kMaxListed ? " and others" : ""));
  }
  if (!app.ended) {
    app.warnings.emplace_back(
        "the log has no end: the application is still running, was killed, or was not logged to its end");
  }
}

}  // namespace unskew
