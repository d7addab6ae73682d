// The listener events that a diagnosis needs, cut down to the fields that it needs.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/application.h"

namespace unskew::event {

/// Keeps sums over any number of tasks far from overflow in all real cases.
inline constexpr int64_t kMaxAmount = int64_t{1} << 46;
/// An id or a position always has a next one.
inline constexpr int32_t kMaxIndex = INT32_MAX - 1;
inline constexpr int64_t kNanosPerMilli = 1'000'000;

struct LogStarted {
  std::string spark_version;
  std::optional<int64_t> databricks_part;  ///< Databricks opens each part of a log with its number.
};

struct EnvironmentUpdated {
  SettingValues settings;
  Runtime runtime;
};

struct ExtensionLoaded {};

struct ApplicationStarted {
  std::string id, attempt, name;
  int64_t time_ms = 0;
};

struct ApplicationEnded {
  int64_t time_ms = 0;
  bool has_failed = false;
};

/// An executor that was removed has no cores.
struct ExecutorChanged {
  std::string id;
  int64_t cores = 0, time_ms = 0;
};

struct JobStarted {
  int64_t id = 0, time_ms = 0;
  std::vector<Stage> stages;  ///< All that the job depends on, those that it will skip too.
};

struct JobEnded {
  int64_t id = 0, time_ms = 0;
};

/// A stage was submitted or, if its status says so, has ended.
struct StageChanged {
  Stage stage;
};

struct TaskEnded {
  int32_t stage = 0, attempt = 0;
  Executor executor;
  Task task;
};

/// A query started, or AQE replaced its plan.
struct QueryPlanned {
  int64_t id = 0;
  std::string description;
  SettingValues settings;
  Plan plan;
};

struct QueryEnded {
  int64_t id = 0;
  bool succeeded = false;
};

struct DriverMetricsUpdated {
  int64_t query = 0;
  std::map<MetricId, std::vector<int64_t>> values;
  std::vector<SkewRecord> records;
};

/// A well-formed event of any other type.
struct Other {};

using Any = std::variant<Other, LogStarted, EnvironmentUpdated, ApplicationStarted, ApplicationEnded, ExecutorChanged,
                         JobStarted, JobEnded, StageChanged, TaskEnded, QueryPlanned, QueryEnded, DriverMetricsUpdated,
                         ExtensionLoaded>;

}  // namespace unskew::event
