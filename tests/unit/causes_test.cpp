// Each cause on both sides of its limits, on stages built by hand.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <functional>
#include <ranges>

#include "diagnose/diagnose.h"
#include "diagnose/time_lost.h"

namespace unskew {
namespace {

constexpr int kTasks = 40;
constexpr int kCores = 4;
using Change = std::function<void(int, Task&)>;

/// Forty one-second tasks that each read 100,000 shuffled rows, on two executors of two cores, with `change` applied.
Application application_with(const Change& change) {
  Stage stage{.status = StageStatus::completed, .task_count = kTasks, .cores = kCores};
  std::array<int64_t, kCores> free_at_ms{};
  for (int index = 0; index < kTasks; ++index) {
    auto* const core = std::ranges::min_element(free_at_ms);
    Task task{.id = index,
              .partition = index,
              .executor = static_cast<uint32_t>((core - free_at_ms.begin()) / 2),
              .launch_ms = *core,
              .metrics = {.run_time_ms = 1'000, .shuffle_read_records = 100'000, .shuffle_read_bytes = 2'000'000}};
    change(index, task);
    *core = task.finish_ms = task.launch_ms + task.metrics.run_time_ms;
    stage.tasks.push_back(task);
  }
  stage.end_ms = std::ranges::max(free_at_ms);
  return {.executors = {{"1", "a"}, {"2", "b"}}, .stages = {stage}};
}

/// Gives one task `time_ms`, and `amount` of a metric.
Change one_task(int which, int64_t time_ms, TaskMetric metric = &TaskMetrics::gc_time_ms, int64_t amount = 0) {
  return [=](int index, Task& task) {
    if (index != which) return;
    task.metrics.run_time_ms = time_ms;
    task.metrics.*metric = amount;
  };
}

Change every_task(TaskMetric metric, int64_t amount) {
  return [=](int /*index*/, Task& task) { task.metrics.*metric = amount; };
}

Change scan_with_large_split(int64_t time_ms) {
  return [=](int index, Task& task) {
    task.metrics = {.run_time_ms = index == 20 ? time_ms : 1'000, .input_records = index == 20 ? 900'000 : 100'000};
  };
}

TEST(Causes, FireOnlyPastTheirLimits) {
  constexpr TaskMetric kRows = &TaskMetrics::shuffle_read_records;
  const struct {
    const char* name;
    Change change;
    std::vector<Cause> expected;
  } cases[] = {
      {"even", one_task(0, 1'000), {}},
      {"three times the rows", one_task(20, 3'000, kRows, 300'000), {Cause::hot_key}},
      {"hot, though not slow", one_task(20, 1'000, kRows, 300'000), {Cause::hot_key}},
      {"hot in bytes alone", one_task(20, 5'000, &TaskMetrics::shuffle_read_bytes, 20'000'000), {Cause::hot_key}},
      {"twice the rows", one_task(20, 2'000, kRows, 200'000), {Cause::imbalance}},
      {"twice the rows, but no slower", one_task(20, 1'000, kRows, 200'000), {}},
      {"twice the rows cannot explain fifty times the time", one_task(20, 50'000, kRows, 200'000), {Cause::slow_task}},
      {"a large ratio of tiny amounts",
       [](int index, Task& task) {
         task.metrics = {.run_time_ms = 9, .shuffle_read_records = index == 5 ? 900 : 3, .shuffle_read_bytes = 99};
       },
       {}},
      {"five partitions have all rows",
       [](int index, Task& task) {
         if (index % 8 != 0) task.metrics = {.run_time_ms = 2};
       },
       {Cause::too_few_keys}},
      {"a large split that is slower", scan_with_large_split(9'000), {Cause::uneven_input}},
      {"a large split that is not", scan_with_large_split(1'100), {}},
      {"one task writes most rows",
       [](int index, Task& task) {
         task.metrics.output_records = 1'000;
         one_task(20, 8'000, &TaskMetrics::output_records, 900'000)(index, task);
       },
       {Cause::uneven_write}},
      {"slow on even data", one_task(20, 9'000), {Cause::slow_task}},
      {"slow in GC", one_task(20, 9'000, &TaskMetrics::gc_time_ms, 7'000), {Cause::gc}},
      {"GC everywhere", every_task(&TaskMetrics::gc_time_ms, 400), {Cause::gc}},
      {"a little GC everywhere", every_task(&TaskMetrics::gc_time_ms, 100), {}},
      {"slow fetching", one_task(20, 9'000, &TaskMetrics::fetch_wait_ms, 7'000), {Cause::fetch_wait}},
      {"the first wave warms up",
       [](int index, Task& task) {
         if (index < kCores) task.metrics.run_time_ms = 8'000;
       },
       {}},
      {"one of the first wave outlasts its peers", one_task(0, 9'000), {Cause::slow_task}},
      {"one executor is slow",
       [](int /*index*/, Task& task) {
         if (task.executor == 1) task.metrics.run_time_ms = 4'000;
       },
       {Cause::slow_executor}},
      {"a failed attempt",
       [](int index, Task& task) {
         if (index == 20) task.outcome = Outcome::failed;
       },
       {Cause::retry}},
      {"a speculative copy was killed",
       [](int index, Task& task) {
         if (index == 20) task.outcome = Outcome::killed;
       },
       {}},
  };
  for (const auto& [name, change, expected] : cases) {
    std::vector<Cause> causes;
    for (const Finding& finding : diagnose(application_with(change))) causes.push_back(finding.cause);
    EXPECT_EQ(causes, expected) << name;
  }
}

TEST(Causes, OfTwoTasksTheLargerIsNotItsOwnMeasure) {
  const auto causes_with = [](int64_t rows, int64_t gc_ms) {
    Application app = application_with([&](int index, Task& task) {
      if (index == 0) task.metrics = {.run_time_ms = 9'000, .gc_time_ms = gc_ms, .input_records = rows};
      if (index == 1) task.metrics = {.run_time_ms = 1'000, .gc_time_ms = 600, .input_records = 100'000};
    });
    app.stages[0].tasks.resize(2);
    app.stages[0].task_count = 2;
    return diagnose(app) | std::views::transform(&Finding::cause) | std::ranges::to<std::vector>();
  };
  EXPECT_EQ(causes_with(900'000, 100), std::vector{Cause::uneven_input});
  EXPECT_EQ(causes_with(100'000, 100), std::vector{Cause::slow_task});
  EXPECT_EQ(causes_with(100'000, 7'000), std::vector{Cause::gc});
}

TEST(TimeLost, IsTheWaitAtTheEndOrTheExtraTimeSharedAmongTheCores) {
  EXPECT_EQ(diagnose(application_with(one_task(kTasks - 1, 61'000))).at(0).time_lost_ms, 60'000);
  EXPECT_EQ(diagnose(application_with(one_task(kCores, 5'000))).at(0).time_lost_ms, 4'000 / kCores);
}

TEST(TimeLost, SetsTheSeverity) {
  constexpr int64_t kMinute = 60'000;
  EXPECT_EQ(severity_of(249, 1'000), Severity::info);
  EXPECT_EQ(severity_of(250, 5'000), Severity::warning);
  EXPECT_EQ(severity_of(250, 5'001), Severity::info);
  EXPECT_EQ(severity_of(kMinute, 600 * kMinute), Severity::warning);
  EXPECT_EQ(severity_of(kMinute, 5 * kMinute), Severity::critical);
  EXPECT_EQ(severity_of(30 * kMinute, 600 * kMinute), Severity::critical);
}

}  // namespace
}  // namespace unskew
