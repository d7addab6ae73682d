// The events that describe jobs and stages.
#include <set>

#include "base/text.h"
#include "eventlog/json_fields.h"

namespace unskew::json {
namespace {

constexpr size_t kMaxTextBytes = 400;

/// The stage's own RDD comes first. Parents that the stage does not compute itself lie across a shuffle.
void read_rdds(Value rdds, Stage& stage) {
  std::set<int64_t> own;
  std::set<int64_t> parents;
  for (const Object rdd : rdds.get_array()) {
    for_each_field(rdd, [&](RawText key, Value value) {
      if (key == "RDD ID") {
        const int64_t id = value.get_int64();
        if (own.empty()) stage.output_rdd = id;
        own.insert(id);
      } else if (key == "Name") {
        stage.cogroups |= view(value) == "CoGroupedRDD";
      } else if (key == "Parent IDs") {
        for (const int64_t parent : value.get_array()) parents.insert(parent);
      }
    });
  }
  std::ranges::set_difference(parents, own, std::back_inserter(stage.input_rdds));
}

Stage read_stage_info(Object object) {
  Stage stage{.id = -1};
  for_each_field(object, [&](RawText key, Value value) {
    if (key == "Stage ID")
      stage.id = index(value);
    else if (key == "Stage Attempt ID")
      stage.attempt = index(value);
    else if (key == "Stage Name")
      stage.call_site = abbreviate(view(value), kMaxTextBytes);
    else if (key == "Number of Tasks")
      stage.task_count = index(value);
    else if (key == "RDD Info")
      read_rdds(value, stage);
    else if (key == "Submission Time")
      stage.start_ms = amount(value);
    else if (key == "Completion Time")
      stage.end_ms = amount(value);
    else if (key == "Failure Reason")
      stage.failure = abbreviate(view(value), kMaxTextBytes);
  });
  if (stage.id < 0) throw simdjson::simdjson_error(simdjson::NO_SUCH_FIELD);
  return stage;
}

struct JobProperties {
  std::optional<int64_t> query;
  std::string description;

  void label(Stage& stage) const {
    stage.query = query;
    stage.description = description;
  }
};

JobProperties read_properties(Value object) {
  JobProperties properties;
  if (object.is_null()) return properties;
  for_each_field(object, [&](RawText key, Value value) {
    if (key == "spark.sql.execution.id")
      properties.query = parse_number<int64_t>(view(value));
    else if (key == "spark.job.description")
      properties.description = abbreviate(view(value), kMaxTextBytes);
  });
  return properties;
}

}  // namespace

event::JobStarted read_job_start(Object object) {
  event::JobStarted job;
  JobProperties properties;
  for_each_field(object, [&](RawText key, Value value) {
    if (key == "Job ID")
      job.id = value.get_int64();
    else if (key == "Submission Time")
      job.time_ms = amount(value);
    else if (key == "Properties")
      properties = read_properties(value);
    else if (key == "Stage Infos") {
      for (const Object info : value.get_array()) job.stages.push_back(read_stage_info(info));
    }
  });
  for (Stage& stage : job.stages) properties.label(stage);
  return job;
}

event::StageChanged read_stage_event(Object object, bool has_ended) {
  std::optional<Stage> stage;
  JobProperties properties;
  for_each_field(object, [&](RawText key, Value value) {
    if (key == "Stage Info")
      stage = read_stage_info(value);
    else if (key == "Properties")
      properties = read_properties(value);
  });
  if (!stage) throw simdjson::simdjson_error(simdjson::NO_SUCH_FIELD);
  properties.label(*stage);
  if (has_ended) stage->status = stage->failure.empty() ? StageStatus::completed : StageStatus::failed;
  return {std::move(*stage)};
}

}  // namespace unskew::json
