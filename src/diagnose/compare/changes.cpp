#include "diagnose/compare/changes.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "diagnose/time_lost.h"

namespace unskew {
namespace {

bool differs_much(int64_t before, int64_t after, int64_t negligible) {
  return std::abs(after - before) > negligible && 2 * std::max(before, after) >= 3 * std::min(before, after);
}

/// Skew follows from the data, so it counts however short the run. Other causes are noise unless they cost time.
bool counts(const Finding* finding) {
  return is_key_skew(finding->cause) || (!is_handled(finding->cause) && finding->severity > Severity::info);
}

/// A fix may add a salt to the key, so one column in common is enough.
bool is_alike(const Finding& a, const Finding& b) {
  if (!is_key_skew(a.cause) || !is_key_skew(b.cause)) return a.cause == b.cause;
  const std::vector<std::string>& columns = a.site.key_columns;
  return columns == b.site.key_columns || std::ranges::find_first_of(columns, b.site.key_columns) != columns.end();
}

bool is_cut_short(const QueryPart* query) {
  return query != nullptr && std::ranges::any_of(query->findings, &Finding::unfinished);
}

/// The findings of `query` beyond as many of their like as `other` has.
std::vector<const Finding*> findings_only_in(const QueryPart& query, const QueryPart* other) {
  std::vector<const Finding*> known = other != nullptr ? other->findings : std::vector<const Finding*>();
  std::vector<const Finding*> only;
  for (const Finding* finding : query.findings | std::views::filter(counts)) {
    const auto like = std::ranges::find_if(known, [&](const Finding* each) { return is_alike(*finding, *each); });
    if (like == known.end())
      only.push_back(finding);
    else
      known.erase(like);
  }
  return only;
}

std::string describe(const Finding& finding) {
  const std::string site = describe(finding.site);
  std::string text =
      fmt::format("{} in stage {}{}{}", name_of(finding.cause), finding.stage, site.empty() ? "" : ", ", site);
  if (!finding.hot_keys.empty() && finding.hot_keys.front().evidence == Evidence::sampled) {
    const BlamedKey& key = finding.hot_keys.front();
    text += fmt::format(", where {} has about {} of the rows", describe_key(key.values, key.types),
                        format_share(key.share.value_or(0)));
  }
  return text;
}

void add_extension(const QueryPart& after, std::vector<Change>& changes) {
  for (const Finding* finding : after.findings) {
    if (finding->cause == Cause::split_by_extension) changes.push_back({"extension", describe(*finding)});
  }
  if (after.extension_task_ms > 0) {
    changes.push_back(
        {"extension_cost",
         fmt::format("the stages that it added, for samples and first passes, took {} of the tasks' {}",
                     format_duration(after.extension_task_ms), format_duration(after.part.work.task_time_ms))});
  }
}

/// The largest task of a finding's stage, in the measure that shows its skew.
struct Peak {
  int64_t largest = 0, rest = 0;
  std::string text;

  Peak(const Application& app, const Finding& finding) {
    const std::vector<const Task*> tasks = app.find_stage(finding.stage, finding.attempt)->successful_tasks();
    const bool is_in_bytes = finding.site.op == Operator::aggregate;
    const TaskMetric metric = is_in_bytes ? &TaskMetrics::shuffle_read_bytes : &TaskMetrics::shuffle_read_records;
    const int64_t read = std::ranges::fold_left(values_of(tasks, metric), int64_t{0}, std::ranges::max);
    largest = std::max(read, finding.output_rows);
    rest = std::max<int64_t>(1, total_of(tasks, metric) - read);
    text = is_in_bytes ? format_bytes(largest) : format_count(largest) + " rows";
  }

  /// By half, and not merely along with the rest of the data.
  [[nodiscard]] bool has_outgrown(const Peak& other) const {
    return other.largest > 0 && 2 * largest >= 3 * other.largest &&
           2 * ratio(largest, rest) >= 3 * ratio(other.largest, other.rest);
  }
};

/// Against the largest of its like, since several stages may share a key.
Change change_in_skew(const QueryPart& before, const QueryPart& after, const Finding& finding, std::string message) {
  std::vector<Peak> earlier;
  for (const Finding* old : before.findings) {
    if (is_alike(finding, *old) && !old->unfinished) earlier.emplace_back(*before.app, *old);
  }
  if (earlier.empty()) return {"skew_remains", std::move(message)};
  const Peak was = std::ranges::max(earlier, {}, &Peak::largest);
  const Peak now(*after.app, finding);
  const std::string sizes =
      fmt::format("{}: its largest task had {}, and has {}", describe(finding), was.text, now.text);
  if (now.has_outgrown(was)) return {"skew_grew", sizes, std::max(finding.severity, Severity::warning)};
  return {"skew_remains", was.has_outgrown(now) && earlier.size() == 1 ? sizes : message};
}

void add_findings(const QueryPart* before, const QueryPart& after, std::vector<Change>& changes) {
  const std::vector<const Finding*> added = findings_only_in(after, before);
  for (const Finding* finding : after.findings | std::views::filter(counts)) {
    const std::string message = fmt::format("{}, which {}", describe(*finding), finding->headline);
    if (finding->unfinished) {
      changes.push_back({"unfinished", message, finding->severity});
    } else if (!std::ranges::contains(added, finding)) {
      if (is_key_skew(finding->cause) && before != nullptr)
        changes.push_back(change_in_skew(*before, after, *finding, message));
    } else if (is_key_skew(finding->cause) && !is_cut_short(before)) {
      const Severity least = before != nullptr ? Severity::warning : Severity::info;
      changes.push_back({"new_skew", message, std::max(finding->severity, least)});
    } else {
      // A query that stopped early may have had any skew beyond that point.
      changes.push_back({"new_finding", message});
    }
  }
  if (before == nullptr || is_cut_short(&after)) return;
  if (const auto cut = std::ranges::find_if(before->findings, &Finding::unfinished); cut != before->findings.end())
    changes.push_back({"finished", fmt::format("before, stage {} {}", (*cut)->stage, (*cut)->headline)});
  for (const Finding* finding : findings_only_in(*before, &after)) {
    // Whether uneven input is found depends on time, so only a cut shows that it has gone.
    if (is_key_skew(finding->cause) || (is_data_skew(finding->cause) && after.has_pieces))
      changes.push_back({"skew_gone", describe(*finding)});
  }
}

void add_settings(const SettingValues& before, const SettingValues& after, std::vector<Change>& changes) {
  std::set<std::string> keys(std::from_range, before | std::views::keys);
  keys.insert_range(after | std::views::keys);
  for (const std::string& key : keys) {
    const auto value_in = [&](const SettingValues& values) {
      return values.contains(key) && !values.at(key).empty() ? values.at(key) : "not set";
    };
    if (value_in(before) != value_in(after))
      changes.push_back({"setting", fmt::format("{}: {} → {}", key, value_in(before), value_in(after))});
  }
}

int64_t most_cores(const Application& app) {
  return std::ranges::fold_left(app.stages | std::views::transform(&Stage::cores), int64_t{0}, std::ranges::max);
}

int64_t time_outside_stages(const Application& app) {
  return std::max<int64_t>(0, app.end_ms - app.start_ms - app.busy_ms());
}

}  // namespace

std::vector<Change> query_changes(const QueryPart* before, const QueryPart& after) {
  std::vector<Change> changes;
  add_findings(before, after, changes);
  add_extension(after, changes);
  if (before == nullptr) return changes;

  const Workload& was = before->part.work;
  const Workload& now = after.part.work;
  // An RDD job that wrote nothing has no count.
  const auto rows = after.query == nullptr && !is_cut_short(&after) ? now.output_rows.value_or(0) : now.output_rows;
  if (was.output_rows && rows && was.output_rows != rows) {
    changes.push_back({"output_rows", fmt::format("{} → {}", format_exact(*was.output_rows), format_exact(*rows))});
    if (*rows < *was.output_rows && differs_much(*was.output_rows, *rows, 1'000))
      changes.back().severity = Severity::info;
  }
  if (differs_much(was.input_rows, now.input_rows, 1'000))
    changes.push_back(
        {"input", fmt::format("{} → {} rows scanned", format_count(was.input_rows), format_count(now.input_rows))});
  for (const auto& [kind, bytes] :
       {std::pair("shuffle", &Workload::shuffle_bytes), {"spill", &Workload::spill_bytes}}) {
    if (differs_much(was.*bytes, now.*bytes, kMiB))
      changes.push_back({kind, fmt::format("{} → {}", format_bytes(was.*bytes), format_bytes(now.*bytes))});
  }
  // The extension's first passes are joins too.
  if (!before->has_pieces && !after.has_pieces &&
      (before->shuffled_joins != after.shuffled_joins || before->broadcast_joins != after.broadcast_joins)) {
    changes.push_back(
        {"joins", fmt::format("{} shuffled and {} broadcast → {} shuffled and {} broadcast", before->shuffled_joins,
                              before->broadcast_joins, after.shuffled_joins, after.broadcast_joins)});
  }
  if (before->query != nullptr && after.query != nullptr)
    add_settings(before->query->settings, after.query->settings, changes);
  return changes;
}

void weigh_by_data(const QueryPart* before, const QueryPart* after, std::vector<Change>& changes) {
  if (before == nullptr || after == nullptr) {
    const Workload& work = (before != nullptr ? before : after)->part.work;
    if (work.written_rows > 0) {
      changes.push_back(
          {"output_rows", fmt::format("only one run writes these {} rows", format_exact(work.written_rows))});
    }
  }
  std::erase_if(changes, [](const Change& change) { return change.kind == "new_finding"; });
  // A cure may well cost a second scan, or a larger shuffle.
  const bool is_cured = std::ranges::contains(changes, "skew_gone", &Change::kind) ||
                        std::ranges::contains(changes, "extension", &Change::kind);
  const auto has_grown = [&](int64_t Workload::* amount) {
    return !is_cured && before != nullptr && after != nullptr && after->part.work.*amount > before->part.work.*amount;
  };
  for (Change& change : changes) {
    if (change.kind == "output_rows" || change.kind == "unfinished") {
      change.severity = Severity::critical;
    } else if (change.severity || (change.kind == "shuffle" && has_grown(&Workload::shuffle_bytes)) ||
               (change.kind == "input" && has_grown(&Workload::input_rows))) {
      change.severity = Severity::warning;
    }
  }
}

std::vector<Change> application_changes(const Application& before, const Application& after) {
  std::vector<Change> changes;
  if (after.has_failed) {
    changes.push_back({"unfinished", "its driver's exit code says that it failed", Severity::critical});
  } else if (before.has_failed && after.ended) {
    changes.push_back({"finished", "before, its driver's exit code said that it failed"});
  }
  if (before.spark_version != after.spark_version)
    changes.push_back({"spark_version", fmt::format("{} → {}", before.spark_version, after.spark_version)});
  if (most_cores(before) != most_cores(after) && std::min(most_cores(before), most_cores(after)) > 0)
    changes.push_back({"cores", fmt::format("at most {} → {}", most_cores(before), most_cores(after))});
  if (differs_much(time_outside_stages(before), time_outside_stages(after), 60'000)) {
    changes.push_back({"driver_time", fmt::format("{} → {} with no stage running: work on the driver, or idleness",
                                                  format_duration(time_outside_stages(before)),
                                                  format_duration(time_outside_stages(after)))});
    const int64_t added_ms = time_outside_stages(after) - time_outside_stages(before);
    if (added_ms > 0 && before.ended) changes.back().severity = severity_of(added_ms, after.end_ms - after.start_ms);
  }
  add_settings(before.settings, after.settings, changes);
  return changes;
}

}  // namespace unskew
