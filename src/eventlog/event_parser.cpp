#include "eventlog/event_parser.h"

#include "base/text.h"
#include "eventlog/accumulables.h"
#include "eventlog/json_fields.h"
#include "eventlog/line_chunks.h"
#include "eventlog/usual_task_end.h"

namespace unskew {
namespace {

using json::for_each_field;
using json::Object;
using json::RawText;
using json::Value;

static_assert(kChunkPadding >= simdjson::SIMDJSON_PADDING);

event::LogStarted read_log_start(Object object) {
  event::LogStarted start;
  for_each_field(object, [&](RawText key, Value value) {
    if (key == "Spark Version")
      start.spark_version = json::view(value);
    else if (key == "Rollover Number")
      start.databricks_part = json::amount(value);
  });
  return start;
}

void read_property(std::string_view key, Value value, event::EnvironmentUpdated& update) {
  if (Settings::knows(key))
    update.settings.emplace(key, json::view(value));
  else
    update.runtime.set(key, json::view(value));
}

event::EnvironmentUpdated read_environment(Object object) {
  event::EnvironmentUpdated update;
  for_each_field(object, [&](RawText key, Value value) {
    if (key != "Spark Properties" && key != "JVM Information") return;
    for (simdjson::ondemand::field field : value.get_object()) {
      const std::string_view name = field.escaped_key();
      if (Settings::knows(name) || Runtime::knows(name)) read_property(name, field.value(), update);
    }
  });
  return update;
}

event::ApplicationStarted read_application_start(Object object) {
  event::ApplicationStarted start;
  for_each_field(object, [&](RawText key, Value value) {
    if (key == "App ID")
      start.id = json::view(value);
    else if (key == "App Attempt ID")
      start.attempt = json::view(value);
    else if (key == "App Name")
      start.name = json::view(value);
    else if (key == "Timestamp")
      start.time_ms = json::amount(value);
  });
  return start;
}

event::ApplicationEnded read_application_end(Object object) {
  event::ApplicationEnded end;
  for_each_field(object, [&](RawText key, Value value) {
    if (key == "Timestamp") end.time_ms = json::amount(value);
    if (key == "ExitCode") end.has_failed = int64_t{value.get_int64()} != 0;
  });
  return end;
}

event::ExecutorChanged read_executor_change(Object object) {
  event::ExecutorChanged change;
  for_each_field(object, [&](RawText key, Value value) {
    if (key == "Executor ID")
      change.id = json::view(value);
    else if (key == "Timestamp")
      change.time_ms = json::amount(value);
    else if (key == "Executor Info")
      change.cores = json::index(value["Total Cores"]);
  });
  return change;
}

event::JobEnded read_job_end(Object object) {
  event::JobEnded end;
  for_each_field(object, [&](RawText key, Value value) {
    if (key == "Job ID")
      end.id = value.get_int64();
    else if (key == "Completion Time")
      end.time_ms = json::amount(value);
  });
  return end;
}

event::Any read_event(std::string_view type, Object object) {
  if (type == "DBCEventLoggingListenerMetadata") return read_log_start(object);
  consume_prefix(type, "org.apache.spark.sql.execution.ui.");
  consume_prefix(type, "SparkListener");
  if (type == "TaskEnd") return json::read_task_end(object);
  if (type == "StageSubmitted") return json::read_stage_event(object, /*has_ended=*/false);
  if (type == "StageCompleted") return json::read_stage_event(object, /*has_ended=*/true);
  if (type == "JobStart") return json::read_job_start(object);
  if (type == "JobEnd") return read_job_end(object);
  if (type == "SQLExecutionStart" || type == "SQLAdaptiveExecutionUpdate") return json::read_query_plan(object);
  if (type == "SQLExecutionEnd") return json::read_query_end(object);
  if (type == "DriverAccumUpdates") return json::read_driver_metrics(object);
  if (type == "unskew.record.SkewRecord") return json::read_skew_record(object);
  if (type == "ExecutorAdded" || type == "ExecutorRemoved") return read_executor_change(object);
  if (type == "LogStart") return read_log_start(object);
  if (type == "EnvironmentUpdate") return read_environment(object);
  if (type == "ApplicationStart") return read_application_start(object);
  if (type == "ApplicationEnd") return read_application_end(object);
  const bool is_loaded = type == "unskew.record.Loaded";
  for_each_field(object, [](RawText, Value) {});
  return is_loaded ? event::Any(event::ExtensionLoaded{}) : event::Other{};
}

}  // namespace

struct EventParser::Buffers {
  simdjson::ondemand::parser parser;
  std::string thinned_line;
};

EventParser::EventParser() : buffers_(std::make_unique<Buffers>()) {
  constexpr size_t kMaxJsonDepth = (2 * kMaxPlanDepth) + 8;
  if (buffers_->parser.allocate(64 * kKiB, kMaxJsonDepth) != simdjson::SUCCESS) throw std::bad_alloc();
}

EventParser::~EventParser() = default;

std::optional<event::Any> EventParser::parse(std::string_view line) {
  if (!line.starts_with('{') || !line.ends_with('}')) return std::nullopt;
  if (line.starts_with(R"({"Event":"SparkListenerTaskEnd")")) {
    if (auto end = read_usual_task_end(line)) return std::move(*end);
    std::string& thinned = buffers_->thinned_line;
    drop_unused_accumulables(line, thinned);
    const size_t size = thinned.size();
    thinned.append(kChunkPadding, ' ');
    line = std::string_view(thinned).substr(0, size);
  }
  try {
    simdjson::ondemand::document document = buffers_->parser.iterate(line, line.size() + kChunkPadding);
    const std::string_view type = document["Event"].get_string();
    document.rewind();
    // Rewinding frees the parser's string buffer for reuse, but `type` is last read before any other string is.
    event::Any event = read_event(type, document.get_object());
    if (!document.at_end()) return std::nullopt;
    return event;
  } catch (const simdjson::simdjson_error& error) {
    if (error.error() == simdjson::MEMALLOC) throw std::bad_alloc();
    return std::nullopt;
  }
}

}  // namespace unskew
