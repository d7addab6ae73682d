#include "report/fleet_page.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"

namespace unskew {
namespace {

constexpr size_t kMaxListedJobs = 20;
constexpr size_t kMaxReports = 3;

std::string describe_forecast(const Savings& savings) {
  std::string basis = fmt::format("It observed {} of that itself, and the rest is an estimate from plain logs",
                                  format_share(ratio(savings.observed_ms, savings.time_ms)));
  if (savings.observed_ms == 0)
    basis = "That is an estimate from plain logs; spark.unskew.mode=observe gives a firmer one";
  if (savings.observed_ms == savings.time_ms) basis = "It observed each of those stages itself, and would have cut it";
  return fmt::format(
      "unskew's Spark extension would win back about {}, and the {} core-hours that waited meanwhile. {}",
      format_duration(savings.time_ms), format_core_hours(savings.core_hours), basis);
}

/// "~" marks what is estimated from plain logs.
std::string format_savings(const Savings& savings) {
  if (savings.time_ms == 0) return "";
  return fmt::format("{}{}, {} core-h", savings.observed_ms == savings.time_ms ? "" : "~",
                     format_duration(savings.time_ms), format_core_hours(savings.core_hours));
}

void write_left(const Savings& savings, Page& out) {
  std::vector<Savings::Left> reasons(std::from_range, savings.left | std::views::values);
  std::ranges::stable_sort(reasons, std::greater{}, &Savings::Left::time_lost_ms);
  Rows rows = {{"time lost", "stages", "that the extension would leave, because"}};
  for (const Savings::Left& left : reasons)
    rows.push_back({format_duration(left.time_lost_ms), format_exact(left.stages), abbreviate(left.reason, 160)});
  if (!reasons.empty()) out.table(rows, "rrl", "");
}

void write_verdict(const Fleet& fleet, Page& out) {
  int64_t lost_ms = 0;
  double core_hours = 0;
  std::optional<Severity> worst;
  for (const FleetJob& job : fleet.jobs) {
    lost_ms += job.time_lost_ms;
    core_hours += job.core_hours_lost;
    for (const FleetRun& run : job.runs) worst = std::max(worst, run.time_lost_ms > 0 ? run.severity : std::nullopt);
  }
  if (!worst) return out.verdict(Tone::good, "no skew", "no application lost time to data skew");
  out.verdict(tone_of(*worst), name_of(*worst),
              fmt::format("skew cost {} and {} core-hours, {} of them in {}", format_duration(lost_ms),
                          format_core_hours(core_hours),
                          format_share(core_hours > 0 ? fleet.jobs.front().core_hours_lost / core_hours : 1),
                          abbreviate(fleet.jobs.front().name, 60)));
}

void write_lead(const Fleet& fleet, Page& out) {
  out.title(
      fmt::format(
          "{} of {}{}", counted(static_cast<int64_t>(fleet.run_count()), "run"), counted(std::ssize(fleet.jobs), "job"),
          fleet.skipped.empty() ? "" : fmt::format(" · {} skipped", counted(std::ssize(fleet.skipped), "file"))),
      "");
  write_verdict(fleet, out);
  const Savings savings = fleet.savings();
  if (savings.time_ms > 0) out.field("cure", describe_forecast(savings));
  if (savings.unfinished_stages > 0) {
    out.field(savings.time_ms > 0 ? "also" : "cure",
              fmt::format("unskew's Spark extension would likely balance {} that did not finish, for which no saving "
                          "can be forecast",
                          counted(savings.unfinished_stages, "stage")));
  }
}

}  // namespace

void write_fleet_index(const Fleet& fleet, bool all, std::span<const size_t> linked, Page& out) {
  write_lead(fleet, out);
  Rows rows = {{"job", "its finding", "time lost", "core-hours", "to win back", "runs", all ? "run" : "worst run"}};
  std::vector<std::vector<int64_t>> keys;
  std::vector<std::optional<size_t>> links;
  for (const FleetJob& job : fleet.jobs) {
    for (const FleetRun& run : job.runs | std::views::take(all ? job.runs.size() : 1)) {
      const int64_t lost_ms = all ? run.time_lost_ms : job.time_lost_ms;
      const Savings& savings = all ? run.savings : job.savings;
      const double hours = all ? run.core_hours_lost : job.core_hours_lost;
      rows.push_back({abbreviate(job.name, 40), run.finding.empty() ? "none" : abbreviate(run.finding, 80),
                      format_duration(lost_ms), format_core_hours(hours), format_savings(savings),
                      format_exact(std::ssize(job.runs)), abbreviate(run.id.empty() ? run.source : run.id, 40)});
      keys.push_back({0, 0, lost_ms, scaled(3'600'000, hours), savings.time_ms, std::ssize(job.runs)});
      links.push_back(std::ranges::binary_search(linked, run.index) ? std::optional(run.index) : std::nullopt);
    }
  }
  out.sortable_table(rows, "llrrrrl", keys, links);
  if (linked.size() < links.size()) out.note("To keep this file small, the last of these have no report in it.");
  write_left(fleet.savings(), out);
  out.warnings(fleet.skipped);
}

void write_fleet(const Fleet& fleet, bool all, Page& out) {
  write_lead(fleet, out);
  Rows rows = {{"job", "runs", "time lost", "core-hours", "to win back", "worst run", "its finding"}};
  for (const FleetJob& job : fleet.jobs | std::views::take(all ? fleet.jobs.size() : kMaxListedJobs)) {
    const FleetRun& worst = job.runs.front();
    rows.push_back({abbreviate(job.name, 40), format_exact(std::ssize(job.runs)), format_duration(job.time_lost_ms),
                    format_core_hours(job.core_hours_lost), format_savings(job.savings),
                    abbreviate(worst.id.empty() ? worst.source : worst.id, 40), abbreviate(worst.finding, 80)});
  }
  const bool is_whole = reported_runs(fleet, all).size() == fleet.run_count();
  out.table(rows, "lrrrrll",
            is_whole ? "" : "the worst jobs' worst runs follow; --all lists every job, and reports every run");
  write_left(fleet.savings(), out);
  out.warnings(fleet.skipped);
}

std::vector<size_t> reported_runs(const Fleet& fleet, bool all) {
  const bool reports_every_run = all || fleet.run_count() <= kMaxReports;
  std::vector<size_t> indices;
  for (const FleetJob& job : fleet.jobs) {
    if (reports_every_run)
      indices.append_range(job.runs | std::views::transform(&FleetRun::index));
    else if (indices.size() < kMaxReports && job.runs.front().severity)
      indices.push_back(job.runs.front().index);
  }
  return indices;
}

}  // namespace unskew
