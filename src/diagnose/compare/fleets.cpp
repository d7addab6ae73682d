#include "diagnose/compare/fleets.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "base/error.h"
#include "base/text.h"
#include "diagnose/time_lost.h"
#include "spark/summary.h"

namespace unskew {
namespace {

/// One figure of a job's runs: those that finished or, if none did, all.
std::vector<int64_t> figures_of(const FleetJob& job, int64_t RunCost::* member) {
  const bool has_finished = std::ranges::any_of(job.runs, &FleetRun::has_finished);
  std::vector<int64_t> figures;
  for (const FleetRun& run : job.runs) {
    if (run.has_finished == has_finished) figures.push_back(run.cost.*member);
  }
  return figures;
}

ComparedJob::Side side_of(const FleetJob& job) {
  ComparedJob::Side side{.runs = std::ssize(job.runs),
                         .unfinished_runs = std::ranges::count(job.runs, false, &FleetRun::has_finished)};
  for (const CostMetric& metric : kCostMetrics) side.cost.*metric.member = median_of(figures_of(job, metric.member));
  return side;
}

/// Whether `more` is above `fewer` times `allowance`, by more than runs differ anyway.
bool stands_above(const std::vector<int64_t>& more, const std::vector<int64_t>& fewer, double allowance,
                  int64_t least) {
  const Summary high = summarize(more);
  const Summary low = summarize(fewer);
  // A few runs do not show how much they vary.
  const double margin = std::min(more.size(), fewer.size()) >= 3 ? 1.1 : 1.25;
  return high.median >= scaled(low.median, allowance * margin) &&
         high.median - scaled(low.median, allowance) >= least && high.p25 > scaled(low.p75, allowance);
}

/// More input excuses a longer run, and less input makes a shorter one no gain.
Trend trend_in(const FleetJob& before, const FleetJob& after, int64_t RunCost::* member, double growth, int64_t least) {
  const std::vector<int64_t> was = figures_of(before, member);
  const std::vector<int64_t> now = figures_of(after, member);
  if (stands_above(now, was, std::max(1.0, growth), least)) return Trend::worse;
  return stands_above(was, now, std::max(1.0, 1 / growth), least) ? Trend::better : Trend::same;
}

/// A driver that throws still ends its log as usual.
bool has_stopped_early(const RunCost& was, const RunCost& now) {
  const auto is_gone = [&](int64_t RunCost::* member) { return was.*member > 0 && now.*member == 0; };
  return 10 * now.task_ms < was.task_ms && (is_gone(&RunCost::input_rows) || is_gone(&RunCost::files));
}

ComparedJob compare_job(const FleetJob& before, const FleetJob& after) {
  constexpr int64_t kLeastMs = 5'000;
  ComparedJob job{before.name, side_of(before), side_of(after)};
  const RunCost& was = job.before.cost;
  const RunCost& now = job.after.cost;
  // Some sources count no rows.
  const double growth = was.input_rows == 0 || now.input_rows == 0 ? 1 : ratio(now.input_rows, was.input_rows);
  const double failed_before = ratio(job.before.unfinished_runs, job.before.runs);
  const double failed_after = ratio(job.after.unfinished_runs, job.after.runs);
  std::vector<std::string> remarks;
  if (failed_after > failed_before &&
      (failed_before == 0 || failed_after == 1 || failed_after >= failed_before + 0.25)) {
    job.severity = failed_after >= 0.5 ? Severity::critical : Severity::warning;
    remarks.push_back(
        fmt::format("{} of {} did not finish", job.after.unfinished_runs, counted(job.after.runs, "run")));
  } else if (has_stopped_early(was, now)) {
    job.severity = Severity::warning;
    remarks.emplace_back("it did next to no work, and may have failed in the driver");
  } else if (failed_before == 1) {
    job.trend = failed_after == 1 ? Trend::same : Trend::better;
    remarks.emplace_back(failed_after == 1 ? "no run finished" : "it finishes now");
  } else {
    job.trend = trend_in(before, after, &RunCost::wall_ms, growth, kLeastMs);
    const int64_t least_core_ms = scaled(kLeastMs, std::max(1.0, ratio(now.core_ms, now.wall_ms)));
    if (job.trend == Trend::worse) {
      job.severity = std::max(Severity::warning, severity_of(now.wall_ms - was.wall_ms, now.wall_ms));
    } else if (trend_in(before, after, &RunCost::core_ms, growth, least_core_ms) == Trend::worse) {
      job.severity = job.trend == Trend::same ? std::optional(Severity::warning) : std::nullopt;
      remarks.emplace_back("it holds more core-hours");
    }
  }
  if (job.severity) job.trend = Trend::worse;
  if (growth > 1.1 || growth < 1 / 1.1) remarks.push_back("input " + format_change(was.input_rows, now.input_rows));
  job.remark = join(remarks, "; ");
  return job;
}

/// A job with a generic name is known by its tables, so one that fails early seems to be a new job.
void add_up(FleetComparison& comparison, int64_t failed_new_jobs) {
  if (failed_new_jobs > 0) comparison.severity = Severity::warning;
  std::map<Trend, int64_t> counts;
  for (const ComparedJob& job : comparison.jobs) {
    ++counts[job.trend];
    comparison.severity = std::max(comparison.severity, job.severity);
    if (job.before.unfinished_runs == job.before.runs || job.after.unfinished_runs == job.after.runs) continue;
    for (const CostMetric& metric : kCostMetrics) {
      comparison.before.*metric.member += job.before.cost.*metric.member;
      comparison.after.*metric.member += job.after.cost.*metric.member;
    }
  }
  if (counts[Trend::better] > 0) comparison.trend = Trend::better;
  if (comparison.severity) comparison.trend = Trend::worse;
  comparison.headline =
      fmt::format("of {}, {} got worse and {} better; one run of each takes {} → {}, and holds {} → {} core-hours",
                  counted(std::ssize(comparison.jobs), "job"), counts[Trend::worse], counts[Trend::better],
                  format_duration(comparison.before.wall_ms), format_duration(comparison.after.wall_ms),
                  format_core_ms(comparison.before.core_ms), format_core_ms(comparison.after.core_ms));
  if (failed_new_jobs > 0)
    comparison.headline += fmt::format("; {} that ran only after did not finish", counted(failed_new_jobs, "job"));
}

}  // namespace

FleetComparison compare_fleets(const Fleet& before, const Fleet& after) {
  FleetComparison comparison{.skipped = before.skipped};
  comparison.skipped.append_range(after.skipped);
  std::map<std::string, const FleetJob*> unpaired;
  for (const FleetJob& job : before.jobs) unpaired[job.name] = &job;
  int64_t failed_new_jobs = 0;
  for (const FleetJob& job : after.jobs) {
    if (const auto earlier = unpaired.extract(job.name)) {
      comparison.jobs.push_back(compare_job(*earlier.mapped(), job));
    } else {
      comparison.only_after.push_back(job.name);
      if (std::ranges::none_of(job.runs, &FleetRun::has_finished)) ++failed_new_jobs;
    }
  }
  comparison.only_before.assign_range(unpaired | std::views::keys);
  if (comparison.jobs.empty()) throw Error("no job has the same name on both sides, so there is nothing to compare");
  std::ranges::stable_sort(comparison.jobs, std::greater{}, [](const ComparedJob& job) {
    return std::tuple(job.severity, job.trend != Trend::same,
                      std::abs(job.after.cost.wall_ms - job.before.cost.wall_ms));
  });
  const auto lacks_a_count = [](const FleetJob& job) {
    return std::ranges::any_of(job.runs, [](const FleetRun& run) { return run.cost.has_uncounted_files; });
  };
  comparison.has_uncounted_files =
      std::ranges::any_of(before.jobs, lacks_a_count) || std::ranges::any_of(after.jobs, lacks_a_count);
  add_up(comparison, failed_new_jobs);
  return comparison;
}

}  // namespace unskew
