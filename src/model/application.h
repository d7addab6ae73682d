// One run of a Spark application: what is left of its event log once it has been read.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/plan.h"
#include "spark/key_text.h"
#include "spark/settings.h"

namespace unskew {

struct TaskMetrics {
  int64_t run_time_ms = 0, cpu_time_ms = 0, gc_time_ms = 0, fetch_wait_ms = 0;
  int64_t input_records = 0, input_bytes = 0;
  int64_t shuffle_read_records = 0, shuffle_read_bytes = 0;
  int64_t shuffle_write_records = 0, shuffle_write_bytes = 0;
  int64_t output_records = 0, output_bytes = 0;
  int64_t memory_spill_bytes = 0, disk_spill_bytes = 0;

  [[nodiscard]] int64_t rows_read() const { return input_records + shuffle_read_records; }
};

using TaskMetric = int64_t TaskMetrics::*;

/// One task's share of a SQL metric.
struct MetricUpdate {
  MetricId id;
  int64_t value;
};

enum class Outcome : uint8_t {
  succeeded,
  failed,
  killed,
  running,      ///< Only in a live application. Its finish is the time at which it was seen.
  output_lost,  ///< It succeeded, but its executor went away with its shuffle files.
};

/// One attempt at a task.
struct Task {
  int64_t id = 0;
  int32_t partition = 0;  ///< Under an AQE reader this numbers the pieces that AQE made, not the hash partitions.
  uint32_t executor = 0;  ///< An index into Application::executors.
  Outcome outcome = Outcome::succeeded;
  bool speculative = false;
  int64_t launch_ms = 0, finish_ms = 0;
  TaskMetrics metrics;
  std::vector<MetricUpdate> updates;
  std::string failure;

  /// The sum of this task's updates to the given SQL metrics.
  [[nodiscard]] int64_t total_of(std::span<const MetricId> ids) const;
};

enum class StageStatus : uint8_t { unfinished, completed, failed };

[[nodiscard]] std::string_view name_of(StageStatus status);

/// One attempt at a stage.
struct Stage {
  int32_t id = 0, attempt = 0;
  StageStatus status = StageStatus::unfinished;
  std::string call_site, description, failure;
  std::optional<int64_t> query;
  int64_t task_count = 0;
  int64_t cores = 0;  ///< Those of all live executors when the stage started. Zero if unknown.
  int64_t start_ms = 0;
  int64_t end_ms = 0;  ///< Of an unfinished stage: the last time that the log mentions.
  /// Stage ids change when AQE lists a stage again, so stages are linked through the RDDs that they exchange.
  int64_t output_rdd = -1;
  std::vector<int64_t> input_rdds;
  std::vector<Task> tasks;
  bool cogroups = false;  ///< Whether it joins or cogroups RDDs of the JVM.

  [[nodiscard]] std::vector<const Task*> successful_tasks() const;
  /// Whether it is one that the extension adds to a query: a sample, a count or a first pass.
  [[nodiscard]] bool is_extensions_own() const { return call_site.starts_with("unskew: "); }
};

using SettingValues = std::map<std::string, std::string, std::less<>>;

/// What unskew's Spark extension found in a shuffle or a scan.
struct SkewRecord {
  struct TopKey {
    KeyText values;    ///< Empty if they are withheld.
    double share = 0;  ///< Of the shuffle's rows, by a sample.
  };

  enum class Fate : uint8_t { cured, would_cure, split_by_aqe, left };

  int64_t plan_id = 0;               ///< As the shuffle's node prints it. Negative for a scan.
  std::vector<MetricId> metric_ids;  ///< Its stage updates one of these. Version 1 has none.
  std::optional<int32_t> partition;  ///< Nothing for an exploding join.
  std::vector<DataType> types;
  std::vector<TopKey> top;
  Fate fate = Fate::left;
  std::string code, reason;  ///< Why it was left. Version 1 has no code.
  bool by_history = false;

  [[nodiscard]] bool is_cured() const { return fate == Fate::cured; }
};

/// One SQL execution.
struct Query {
  std::string description;
  bool succeeded = false;  ///< Known to have ended without an error.
  SettingValues settings;  ///< Where the session differed from the application.
  /// The latest plan comes last. An earlier one is kept only if it holds a shuffle that AQE later dropped.
  std::vector<Plan> plans;
  /// What the driver reported. AQE's partition sizes have one value for each task.
  std::map<MetricId, std::vector<int64_t>> driver_metrics;
  std::vector<SkewRecord> records;
};

struct Executor {
  std::string id, host;
};

/// What a command line needs to load the extension beside the job's own jars.
struct Runtime {
  std::string scala_version;  ///< Such as "2.13". Empty if unknown.
  std::string jars;           ///< Empty if it has none, and a placeholder if they may hold a secret or a command.
  bool has_history = false;   ///< Whether the extension was given a folder to learn in.

  [[nodiscard]] static bool knows(std::string_view key);
  /// Takes one of those entries of Spark's environment.
  void set(std::string_view key, std::string_view value);
};

struct Application {
  std::string source;  ///< Where the log was read from.
  std::string id, attempt, name, spark_version;
  bool ended = false;
  bool has_failed = false;  ///< By its exit code, which only Spark 4 logs.
  bool is_live = false;     ///< Read from a running UI, which has the running tasks but no SQL metrics.
  int64_t start_ms = 0, end_ms = 0;
  int64_t core_ms = 0;  ///< The time for which it held each executor, times that one's cores.
  SettingValues settings;
  Runtime runtime;
  bool has_run_extension = false;
  std::vector<Executor> executors;
  std::vector<Stage> stages;  ///< Ordered by id, then attempt.
  std::map<int64_t, Query> queries;
  std::vector<std::string> warnings;  ///< What the log lacks.

  [[nodiscard]] const Stage* find_stage(int32_t stage_id, int32_t stage_attempt) const;
  [[nodiscard]] const Query* query_of(const Stage& stage) const;

  /// Whether the Python package ran the stage, to count keys or to compare results.
  [[nodiscard]] bool is_unskews_own(const Stage& stage) const;
  /// Whether the stage's query is known to have been written in SQL.
  [[nodiscard]] bool runs_sql(const Stage& stage) const;

  /// The settings in force for `query`, or for the application as a whole if it is null.
  [[nodiscard]] Settings settings_of(const Query* query) const;

  /// The time during which any stage ran. A notebook's idle hours are no part of it.
  [[nodiscard]] int64_t busy_ms() const;
};

/// The time during which any of `stages` ran.
[[nodiscard]] int64_t busy_ms_of(std::span<const Stage* const> stages);

/// Whether it is a line of unskew's Python package.
[[nodiscard]] bool is_unskews_call_site(std::string_view call_site);

/// A call that PySpark or AQE makes on the user's behalf has no line worth showing, so only its method is kept.
[[nodiscard]] std::string useful_call_site(std::string_view call_site);

[[nodiscard]] std::vector<int64_t> values_of(std::span<const Task* const> tasks, TaskMetric metric);
[[nodiscard]] int64_t total_of(std::span<const Task* const> tasks, TaskMetric metric);

}  // namespace unskew
