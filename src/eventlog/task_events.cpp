// SparkListenerTaskEnd, which makes up most of a log.
#include <fmt/format.h>

#include "base/text.h"
#include "eventlog/accumulables.h"
#include "eventlog/json_fields.h"

namespace unskew::json {
namespace {

constexpr size_t kMaxFailureBytes = 200;

void read_end_reason(Object object, Task& task) {
  std::string_view reason;
  std::string_view exception;
  std::string_view detail;
  for_each_field(object, [&](RawText key, Value value) {
    if (key == "Reason")
      reason = view(value);
    else if (key == "Class Name")
      exception = view(value);
    else if (key == "Description" || key == "Message" || key == "Loss Reason" || key == "Kill Reason")
      detail = view(value);
  });
  if (reason == "Success") return;
  if (reason == "Resubmitted")
    task.outcome = Outcome::output_lost;
  else
    task.outcome = reason == "TaskKilled" || reason == "TaskCommitDenied" ? Outcome::killed : Outcome::failed;
  const std::string_view kind = exception.empty() ? reason : exception.substr(exception.rfind('.') + 1);
  // A Python traceback names the error in its last line.
  detail = trim(detail);
  if (detail.contains("Traceback (most recent call last)")) detail = detail.substr(detail.rfind('\n') + 1);
  task.failure = abbreviate(detail.empty() ? std::string(kind) : fmt::format("{}: {}", kind, detail), kMaxFailureBytes);
}

/// Spark writes SQL metrics as strings.
void read_accumulable(Object object, std::vector<MetricUpdate>& updates) {
  MetricId id = 0;
  bool is_wanted = false;
  std::string_view digits;
  for_each_field(object, [&](RawText key, Value value) {
    if (key == "ID")
      id = value.get_int64();
    else if (key == "Name")
      is_wanted = is_task_metric(value.raw_json_token().substr(1));
    else if (key == "Update")
      digits = trim(value.raw_json_token());
  });
  if (consume_prefix(digits, "\"")) consume_suffix(digits, "\"");
  if (const auto update = is_wanted ? parse_number<int64_t>(digits) : std::nullopt) {
    updates.push_back({id, std::clamp<int64_t>(*update, 0, event::kMaxAmount)});
  }
}

void read_task_info(Object object, event::TaskEnded& end) {
  Task& task = end.task;
  int32_t partition = -1;
  for_each_field(object, [&](RawText key, Value value) {
    if (key == "Task ID")
      task.id = value.get_int64();
    else if (key == "Index")
      task.partition = index(value);
    else if (key == "Partition ID")
      partition = index(value);
    else if (key == "Launch Time")
      task.launch_ms = amount(value);
    else if (key == "Finish Time")
      task.finish_ms = amount(value);
    else if (key == "Executor ID")
      end.executor.id = view(value);
    else if (key == "Host")
      end.executor.host = view(value);
    else if (key == "Speculative")
      task.speculative = value.get_bool();
    else if (key == "Accumulables") {
      thread_local std::vector<MetricUpdate> updates;  // So that each task allocates once, and no more than it needs.
      updates.clear();
      for (const Object accumulable : value.get_array()) read_accumulable(accumulable, updates);
      task.updates = updates;
    }
  });
  if (partition >= 0) task.partition = partition;
  task.finish_ms = std::max(task.finish_ms, task.launch_ms);
}

void read_shuffle_read(Object object, TaskMetrics& metrics) {
  for_each_field(object, [&](RawText key, Value value) {
    if (key == "Remote Bytes Read" || key == "Local Bytes Read")
      metrics.shuffle_read_bytes += amount(value);
    else if (key == "Total Records Read")
      metrics.shuffle_read_records = amount(value);
    else if (key == "Fetch Wait Time")
      metrics.fetch_wait_ms = amount(value);
  });
}

void read_volume(Object object, int64_t& records, int64_t& bytes) {
  for_each_field(object, [&](RawText key, Value value) {
    if (key == "Records Read" || key == "Records Written" || key == "Shuffle Records Written")
      records = amount(value);
    else if (key == "Bytes Read" || key == "Bytes Written" || key == "Shuffle Bytes Written")
      bytes = amount(value);
  });
}

void read_task_metrics(Object object, TaskMetrics& m) {
  for_each_field(object, [&](RawText key, Value value) {
    if (key == "Executor Run Time")
      m.run_time_ms = amount(value);
    else if (key == "Executor CPU Time")
      m.cpu_time_ms = amount(value) / event::kNanosPerMilli;
    else if (key == "JVM GC Time")
      m.gc_time_ms = amount(value);
    else if (key == "Memory Bytes Spilled")
      m.memory_spill_bytes = amount(value);
    else if (key == "Disk Bytes Spilled")
      m.disk_spill_bytes = amount(value);
    else if (key == "Shuffle Read Metrics")
      read_shuffle_read(value, m);
    else if (key == "Shuffle Write Metrics")
      read_volume(value, m.shuffle_write_records, m.shuffle_write_bytes);
    else if (key == "Input Metrics")
      read_volume(value, m.input_records, m.input_bytes);
    else if (key == "Output Metrics")
      read_volume(value, m.output_records, m.output_bytes);
  });
}

}  // namespace

event::TaskEnded read_task_end(Object object) {
  event::TaskEnded end{.stage = -1, .task = {.id = -1}};
  for_each_field(object, [&](RawText key, Value value) {
    if (key == "Stage ID")
      end.stage = index(value);
    else if (key == "Stage Attempt ID")
      end.attempt = index(value);
    else if (key == "Task End Reason")
      read_end_reason(value, end.task);
    else if (key == "Task Info")
      read_task_info(value, end);
    else if (key == "Task Metrics" && !value.is_null())
      read_task_metrics(value, end.task.metrics);
  });
  if (end.stage < 0 || end.task.id < 0) throw simdjson::simdjson_error(simdjson::NO_SUCH_FIELD);
  return end;
}

}  // namespace unskew::json
