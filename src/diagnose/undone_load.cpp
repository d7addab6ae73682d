#include "diagnose/undone_load.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "diagnose/spread.h"
#include "spark/aqe.h"
#include "spark/summary.h"

namespace unskew {
namespace {

std::set<int32_t> finished_partitions(const StageView& view) {
  std::set<int32_t> finished;
  for (const Task* task : view.tasks) finished.insert(task->partition);
  return finished;
}

int64_t rows_written(const Stage* producer) {
  if (producer == nullptr) return 0;
  std::set<int32_t> counted_partitions;  // A task and its speculative copy may both succeed.
  int64_t rows = 0;
  for (const Task* task : producer->successful_tasks()) {
    if (counted_partitions.insert(task->partition).second) rows += task->metrics.shuffle_write_records;
  }
  return rows;
}

/// Whether the finished tasks tell what they read of any one input.
bool has_shares(const StageView& view) {
  return std::ranges::any_of(view.plan.inputs, [&](const ShuffleInput& input) {
    return measure_spread(view.tasks, load_of(input.records_read)).total > 0;
  });
}

/// Each input's unread rows, beyond what `remaining` tasks like the finished ones would read.
std::vector<int64_t> unread_excess_by_input(const StageView& view, int64_t remaining) {
  std::vector<int64_t> excess;
  for (const ShuffleInput& input : view.plan.inputs) {
    if (view.app.is_live && !has_shares(view)) return std::vector<int64_t>(view.plan.inputs.size(), 0);
    const int64_t read = measure_spread(view.tasks, load_of(input.records_read)).total;
    excess.push_back(rows_written(input.producer) - read - scaled(read, ratio(remaining, std::ssize(view.tasks))));
  }
  return excess;
}

/// The bytes of the heaviest input's excess rows, at that input's average row size.
std::optional<int64_t> bytes_of_excess(const StageView& view, const std::vector<int64_t>& excess) {
  if (excess.empty()) return std::nullopt;
  const auto heaviest = std::ranges::max_element(excess);
  const Stage* producer = view.plan.inputs[heaviest - excess.begin()].producer;
  if (producer == nullptr || *heaviest <= 0) return std::nullopt;
  return scaled(total_of(producer->successful_tasks(), &TaskMetrics::shuffle_write_bytes),
                ratio(*heaviest, rows_written(producer)));
}

}  // namespace

std::optional<UndoneLoad> skew_in_aqe_sizes(const StageView& view) {
  const auto& inputs = view.plan.inputs;
  const auto sizes_every_task = [&](const ShuffleInput& input) {
    return std::ssize(input.task_bytes) == view.stage.task_count;
  };
  if (inputs.empty() || view.stage.task_count < 2 || !std::ranges::all_of(inputs, sizes_every_task))
    return std::nullopt;

  std::vector<int64_t> sizes(view.stage.task_count, 0);
  int64_t total_bytes = 0;
  for (const ShuffleInput& input : inputs) {
    for (size_t task = 0; task < sizes.size(); ++task) {
      sizes[task] += input.task_bytes[task];
      total_bytes += input.task_bytes[task];
    }
  }
  std::vector<int64_t> undone = sizes;
  for (const int32_t partition : finished_partitions(view)) {
    if (partition >= 0 && partition < std::ssize(undone)) undone[partition] = 0;
  }
  const auto largest = std::ranges::max_element(undone);
  const std::ptrdiff_t task = largest - undone.begin();
  sizes.erase(sizes.begin() + task);
  const int64_t typical = median_of(sizes);
  const int64_t ordinary =
      view.was_split_by_aqe()
          ? skew_threshold_bytes(view.settings, typical)
          : coalescing_target_bytes(view.settings, total_bytes, view.stage.cores) + view.settings.min_partition_bytes;
  if (ratio(*largest, typical + 1) < kSkewRatio || *largest <= std::max(ordinary, kMinExcessBytes)) return std::nullopt;

  UndoneLoad load{.evidence = fmt::format("by AQE's own sizes, task {} has {} to read, {} the typical {}", task,
                                          format_bytes(*largest), format_ratio(ratio(*largest, typical + 1)),
                                          format_bytes(typical)),
                  .task = static_cast<int32_t>(task)};
  for (const ShuffleInput& input : inputs) {
    load.excess_by_input.push_back(input.task_bytes[task] - median_of(input.task_bytes));
    load.hot_bytes = std::max(load.hot_bytes.value_or(0), input.task_bytes[task]);
  }
  return load;
}

std::optional<UndoneLoad> skew_in_dead_tasks(const StageView& view) {
  const std::set<int32_t> finished = finished_partitions(view);
  const Load rows_read = [](const Task& task) { return task.metrics.rows_read(); };
  const std::vector<const Task*> tasks = view.tasks;
  const Task* dead = nullptr;
  for (const Task& task : view.stage.tasks) {
    if (!finished.contains(task.partition) && (dead == nullptr || rows_read(task) > rows_read(*dead))) dead = &task;
  }
  if (dead == nullptr) return std::nullopt;
  const Spread rows{
      .heaviest = dead, .max = rows_read(*dead), .typical = measure_spread(view.tasks, rows_read).typical};
  if (!rows.stands_out(kMinExcessRows) || (view.was_split_by_aqe() && rows.skew() < 2 * view.settings.skew_factor))
    return std::nullopt;

  // A dead task reports no SQL metrics, so the side comes from what is still unread.
  UndoneLoad load{.evidence = dead->outcome == Outcome::running
                                  ? describe_rows(rows, "has already read")
                                  : describe_rows(rows, "had already read") + ", when it was stopped",
                  .task = dead->partition,
                  .excess_by_input = unread_excess_by_input(view, view.stage.task_count - std::ssize(finished))};
  load.hot_bytes = bytes_of_excess(view, load.excess_by_input);
  return load;
}

std::optional<UndoneLoad> skew_in_unread_rows(const StageView& view) {
  constexpr int64_t kMinFinished = 3;
  const int64_t finished = std::ssize(view.tasks);
  const int64_t remaining = view.stage.task_count - std::ssize(finished_partitions(view));
  // The sum holds only if this attempt reads every partition, and each once.
  const auto is_read_whole = [&](const ShuffleInput& input) {
    if (view.app.is_live && input.is_coalesced) return true;  // A live UI does not tell AQE's sizes.
    return input.keeps_partition_numbers ? input.spec.partitions == view.stage.task_count
                                         : std::ssize(input.task_bytes) == view.stage.task_count;
  };
  if (finished < kMinFinished || remaining <= 0 || view.stage.attempt > 0 || view.was_split_by_aqe() ||
      !view.plan.nodes_of(NodeKind::union_all).empty() || !std::ranges::all_of(view.plan.inputs, is_read_whole)) {
    return std::nullopt;
  }

  int64_t unread = -total_of(view.tasks, &TaskMetrics::shuffle_read_records);
  const double mean = ratio(-unread, finished);
  for (const Stage* producer : view.producers) unread += rows_written(producer);
  double variance = 0;
  for (const Task* task : view.tasks) {
    variance +=
        std::pow(static_cast<double>(task->metrics.shuffle_read_records) - mean, 2) / static_cast<double>(finished - 1);
  }
  // How far the sum of the remaining tasks strays by chance: their own spread, and the error of the mean.
  const double chance = std::sqrt(variance * static_cast<double>(remaining) * (1 + ratio(remaining, finished)));
  const int64_t expected = scaled(remaining, mean);
  const auto excess = static_cast<double>(unread - expected);
  if (excess < std::max({static_cast<double>(kMinExcessRows), kSkewRatio * mean, 6 * chance,
                         0.25 * static_cast<double>(expected)})) {
    return std::nullopt;
  }

  UndoneLoad load{
      .evidence = fmt::format("{} shuffled rows are still unread, where {} like the finished ones would read {}",
                              format_count(unread), counted(remaining, "more task"), format_count(expected)),
      .excess_by_input = unread_excess_by_input(view, remaining)};
  load.hot_bytes = bytes_of_excess(view, load.excess_by_input);
  return load;
}

}  // namespace unskew
