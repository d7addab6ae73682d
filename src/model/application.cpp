#include "model/application.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace unskew {
namespace {

void apply(const SettingValues& values, Settings& settings) {
  for (const auto& [key, value] : values) {
    try {
      settings.set(key, value);
    } catch (const Error&) {
      continue;  // A vendor's own value, such as "auto" partitions, leaves the default in place.
    }
  }
}

}  // namespace

std::string_view name_of(StageStatus status) {
  constexpr auto kNames = std::to_array<std::string_view>({"unfinished", "completed", "failed"});
  return kNames.at(std::to_underlying(status));
}

bool Runtime::knows(std::string_view key) {
  return key == "Scala Version" || key == "spark.jars" || key == "spark.yarn.dist.jars" ||
         key == conf::kExtensionHistory;
}

void Runtime::set(std::string_view key, std::string_view value) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-+./:,").contains(static_cast<char>(c));
  };
  if (key == conf::kExtensionHistory) {
    has_history = value.contains('/');
  } else if (key == "Scala Version") {
    scala_version = value.contains("2.12.") ? "2.12" : "2.13";
  } else if (!value.empty()) {
    // Spark lists what it fetched for --packages too, which the job will fetch again.
    for (const std::string_view jar : lines_of(value, ',')) {
      const bool is_own = !trim(jar).empty() && !jar.contains("/.ivy2") && !jar.contains("unskew-spark-");
      if (is_own) jars += (jars.empty() ? "" : ",") + std::string(trim(jar));
    }
    if (!std::ranges::all_of(jars, is_plain)) jars = "YOUR_JARS";
  }
}

int64_t Task::total_of(std::span<const MetricId> ids) const {
  int64_t total = 0;
  for (const MetricUpdate& update : updates) {
    if (std::ranges::contains(ids, update.id)) total += update.value;
  }
  return total;
}

std::vector<const Task*> Stage::successful_tasks() const {
  std::vector<const Task*> successful;
  successful.reserve(tasks.size());
  for (const Task& task : tasks) {
    if (task.outcome == Outcome::succeeded) successful.push_back(&task);
  }
  return successful;
}

const Stage* Application::find_stage(int32_t stage_id, int32_t stage_attempt) const {
  const auto key_of = [](const Stage& stage) { return std::pair(stage.id, stage.attempt); };
  const auto found = std::ranges::equal_range(stages, std::pair(stage_id, stage_attempt), {}, key_of);
  return found.empty() ? nullptr : &found.front();
}

const Query* Application::query_of(const Stage& stage) const {
  const auto found = stage.query ? queries.find(*stage.query) : queries.end();
  return found == queries.end() ? nullptr : &found->second;
}

bool is_unskews_call_site(std::string_view call_site) {
  return call_site.starts_with("collect at ") && call_site.contains("/unskew/_");
}

bool Application::is_unskews_own(const Stage& stage) const {
  const Query* query = query_of(stage);
  return is_unskews_call_site(stage.call_site) || (query != nullptr && is_unskews_call_site(query->description));
}

/// SQL's servers and its shell describe a query by its text, which dbt starts with a comment.
bool Application::runs_sql(const Stage& stage) const {
  constexpr auto kStarts =
      std::to_array<std::string_view>({"sql at ", "/*", "--", "select ", "with ", "insert into ", "insert overwrite ",
                                       "merge into ", "create table ", "create or replace "});
  const Query* query = query_of(stage);
  if (query == nullptr) return false;
  const std::string text = to_lower(replace_all(trim(query->description).substr(0, 40), "\n", " "));
  return stage.call_site.starts_with(kStarts.front()) ||
         std::ranges::any_of(kStarts, [&](std::string_view start) { return text.starts_with(start); });
}

Settings Application::settings_of(const Query* query) const {
  Settings result = Settings::defaults_of(spark_version);
  apply(settings, result);
  if (query != nullptr) apply(query->settings, result);
  return result;
}

int64_t Application::busy_ms() const {
  std::vector<const Stage*> all;
  for (const Stage& stage : stages) all.push_back(&stage);
  return busy_ms_of(all);
}

int64_t busy_ms_of(std::span<const Stage* const> stages) {
  std::vector<std::pair<int64_t, int64_t>> spans;
  spans.reserve(stages.size());
  for (const Stage* stage : stages) spans.emplace_back(stage->start_ms, stage->end_ms);
  std::ranges::sort(spans);
  int64_t busy = 0;
  int64_t covered_until = 0;
  for (const auto& [start, end] : spans) {
    busy += std::max<int64_t>(0, end - std::max(start, covered_until));
    covered_until = std::max(covered_until, end);
  }
  return busy;
}

std::string useful_call_site(std::string_view call_site) {
  const bool is_indirect =
      call_site.ends_with(":0") || call_site.contains("Future") || call_site.contains("ThreadPoolExecutor");
  if (!is_indirect) return std::string(call_site);
  const std::string_view method = call_site.substr(0, call_site.find_first_of(" :"));
  return method.starts_with('$') || method == "run" ? "" : std::string(method);
}

std::vector<int64_t> values_of(std::span<const Task* const> tasks, TaskMetric metric) {
  std::vector<int64_t> values;
  values.reserve(tasks.size());
  for (const Task* task : tasks) values.push_back(task->metrics.*metric);
  return values;
}

int64_t total_of(std::span<const Task* const> tasks, TaskMetric metric) {
  int64_t total = 0;
  for (const Task* task : tasks) total += task->metrics.*metric;
  return total;
}

}  // namespace unskew
