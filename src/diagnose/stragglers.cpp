#include "diagnose/stragglers.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>

#include "diagnose/spread.h"
#include "diagnose/time_lost.h"
#include "spark/summary.h"

namespace unskew {
namespace {

constexpr int64_t kMaxWarmUpMs = 20'000;

/// The median without the largest, which of two would be its own measure.
int64_t typical_of(std::vector<int64_t> amounts) {
  if (amounts.size() > 1) amounts.erase(std::ranges::max_element(amounts));
  return median_of(std::move(amounts));
}

/// How many times the typical load each task had, by whichever measure is highest.
std::vector<double> relative_loads(const StageView& view) {
  std::vector<Load> loads;
  for (const TaskMetric metric :
       {&TaskMetrics::shuffle_read_records, &TaskMetrics::shuffle_read_bytes, &TaskMetrics::input_records,
        &TaskMetrics::input_bytes, &TaskMetrics::shuffle_write_bytes, &TaskMetrics::output_records}) {
    loads.push_back(load_of(metric));
  }
  for (const NodeId node : view.plan.nodes) {
    if (auto ids = view.plan[node].metric_ids(MetricKind::output_rows); !ids.empty())
      loads.push_back(load_of(std::move(ids)));
  }
  std::vector<double> relative(view.tasks.size(), 1);
  for (const Load& load : loads) {
    std::vector<int64_t> amounts;
    for (const Task* task : view.tasks) amounts.push_back(load(*task));
    // Empty tasks count here, for they set the typical time too.
    const int64_t typical = typical_of(amounts) + 1;
    for (size_t i = 0; i < amounts.size(); ++i) {
      if (amounts[i] - typical >= kMinExcessRows / 10) relative[i] = std::max(relative[i], ratio(amounts[i], typical));
    }
  }
  return relative;
}

/// Tasks that start together on an executor warm up together, so one that outlasts the others by far has another
/// reason.
class WarmUp {
 public:
  explicit WarmUp(const StageView& view) : first_wave_(view) {
    for (const Task* task : view.tasks) {
      if (first_wave_.contains(*task)) times_by_executor_[task->executor].push_back(task->metrics.run_time_ms);
    }
  }

  [[nodiscard]] bool explains(const Task& task, int64_t typical_ms) const {
    if (!first_wave_.contains(task) || task.metrics.run_time_ms - typical_ms > kMaxWarmUpMs) return false;
    std::vector<int64_t> peers = times_by_executor_.at(task.executor);
    peers.erase(std::ranges::find(peers, task.metrics.run_time_ms));
    if (peers.empty()) return true;
    const int64_t peer_ms = std::ranges::max(peers);
    return ratio(task.metrics.run_time_ms, peer_ms + 1) < kSkewRatio ||
           task.metrics.run_time_ms - peer_ms < 2 * kMinExcessMs;
  }

 private:
  FirstWave first_wave_;
  std::map<uint32_t, std::vector<int64_t>> times_by_executor_;
};

}  // namespace

FirstWave::FirstWave(const StageView& view) : ends_ms_(view.app.executors.size(), std::numeric_limits<int64_t>::max()) {
  for (const Task* task : view.tasks) {
    const int64_t end_ms = task->launch_ms + std::max<int64_t>(1, task->metrics.run_time_ms);
    ends_ms_[task->executor] = std::min(ends_ms_[task->executor], end_ms);
  }
}

Stragglers find_stragglers(const StageView& view) {
  const Spread time = measure_spread(view.tasks, load_of(&TaskMetrics::run_time_ms));
  if (!time.stands_out(kMinExcessMs)) return {};
  const std::vector<double> loads = relative_loads(view);
  const WarmUp warm_up(view);
  Stragglers stragglers;
  for (size_t i = 0; i < view.tasks.size(); ++i) {
    const Task& task = *view.tasks[i];
    const int64_t expected_ms = scaled(time.typical, loads[i]);
    const bool is_slow = ratio(task.metrics.run_time_ms, expected_ms) >= kSkewRatio &&
                         task.metrics.run_time_ms - expected_ms >= kMinExcessMs;
    if (is_slow && loads[i] < kSkewRatio && !warm_up.explains(task, time.typical)) stragglers.push_back(&task);
  }
  return stragglers;
}

std::optional<Finding> blame_waiting(const StageView& view, Stragglers& stragglers, Cause cause, TaskMetric metric,
                                     std::string_view activity) {
  constexpr double kMinStageShare = 0.25;
  constexpr int64_t kMinStageMs = 5'000;
  const int64_t typical_ms = typical_of(values_of(view.tasks, &TaskMetrics::run_time_ms));
  const auto explained = std::ranges::stable_partition(stragglers, [&](const Task* task) {
    return 2 * (task->metrics.*metric) < task->metrics.run_time_ms - typical_ms;
  });
  if (!explained.empty()) {
    const Task* worst = std::ranges::max(explained, {}, [&](const Task* task) { return task->metrics.*metric; });
    Finding finding = waiting_for(view, explained, cause);
    finding.evidence = fmt::format("task {} spent {} of its {} {}, on an ordinary amount of data", worst->partition,
                                   format_duration(std::min(worst->metrics.*metric, worst->metrics.run_time_ms)),
                                   format_duration(worst->metrics.run_time_ms), activity);
    stragglers.erase(explained.begin(), explained.end());
    return finding;
  }

  // The typical task's, so that one overloaded task's pauses are not taken for a trait of the stage.
  const double share = std::min(1.0, ratio(typical_of(values_of(view.tasks, metric)), typical_ms));
  const int64_t lost_ms =
      std::min(scaled(total_of(view.tasks, &TaskMetrics::run_time_ms), share), total_of(view.tasks, metric));
  if (share < kMinStageShare || lost_ms < kMinStageMs) return std::nullopt;
  const int64_t wall_ms = lost_ms / peak_concurrency(view.stage);
  return Finding{.cause = cause,
                 .time_lost_ms = wall_ms,
                 .headline = fmt::format("loses {} across its tasks", format_duration(wall_ms)),
                 .evidence = fmt::format("a typical task spent {} of its time {}", format_share(share), activity)};
}

}  // namespace unskew
