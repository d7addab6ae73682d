#include "report/diagnosis_page.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "model/input_advice.h"
#include "report/advice_page.h"
#include "report/stage_page.h"
#include "spark/summary.h"

namespace unskew {
namespace {

constexpr size_t kMaxFullFindings = 5;
constexpr size_t kMaxKeys = 5;

std::string describe_origin(const Application& app, const Stage& stage) {
  std::vector<std::string> parts = {stage.query ? fmt::format("query {}", *stage.query) : "RDD job"};
  const Query* query = app.query_of(stage);
  for (const std::string& text : {query != nullptr ? query->description : stage.description, stage.call_site}) {
    const std::string part = abbreviate(useful_call_site(text), 100);
    if (!part.empty() && !std::ranges::contains(parts, part)) parts.push_back(part);
  }
  return join(parts, " · ");
}

void write_headline(const Application& app, const Finding& finding, Page& out) {
  const std::string share =
      finding.unfinished || finding.time_lost_ms == 0
          ? ""
          : fmt::format(" ({} of the run)", format_share(std::min(1.0, ratio(finding.time_lost_ms, app.busy_ms()))));
  out.verdict(tone_of(finding.severity), fmt::format("{}[{}]", name_of(finding.severity), name_of(finding.cause)),
              fmt::format("stage {} {}{}", stage_label(*app.find_stage(finding.stage, finding.attempt)),
                          finding.headline, share));
}

std::string describe_blamed(const BlamedKey& key, const Finding& finding) {
  const std::vector<std::string>& columns = finding.site.key_columns;
  const std::string named = fmt::format(columns.size() == 1 ? fmt::runtime("{} = {}") : fmt::runtime("({}) = {}"),
                                        join(columns), describe_key(key.values, key.types));
  if (key.evidence == Evidence::guess)
    return fmt::format("{} is a guess: NULL always lands in partition {}", named, key.partition.value_or(0));
  if (key.evidence == Evidence::sampled) {
    return fmt::format("{}: about {} of the{} rows, in partition {}, estimated from the extension's sample", named,
                       format_share(key.share.value_or(0)), key.side ? fmt::format(" {}", name_of(*key.side)) : "",
                       key.partition.value_or(0));
  }
  std::string load =
      fmt::format("{} rows ({})", format_exact(key.rows.value_or(0)), format_share(key.share.value_or(0)));
  if (key.left_rows && key.right_rows) {
    const auto* query = finding.operation ? std::get_if<JoinQuery>(&*finding.operation) : nullptr;
    load = fmt::format("{} left x {} right = {} {}", format_exact(*key.left_rows), format_exact(*key.right_rows),
                       format_count(key.rows.value_or(0)),
                       query != nullptr && !query->has_predicate() ? "rows" : "pairs to test");
  } else if (key.side && finding.site.side == Side::both) {
    load += fmt::format(" on the {}", name_of(*key.side));
  }
  return fmt::format("{}: {}{}, {}", named, load, key.partition ? fmt::format(" in partition {}", *key.partition) : "",
                     key.evidence == Evidence::confirmed ? "confirmed in the data" : "likely");
}

void write_keys(const Finding& finding, Page& out) {
  std::string_view label = "key";
  for (const BlamedKey& key : finding.hot_keys | std::views::take(kMaxKeys))
    out.field(std::exchange(label, ""), describe_blamed(key, finding));
  if (finding.hot_keys.size() > kMaxKeys)
    out.field("", fmt::format("and {} more, which --format json lists", finding.hot_keys.size() - kMaxKeys));
  out.field(label, finding.key_note + (finding.key_query.empty() ? "" : ". This finds it on Spark:"));
  if (!finding.key_query.empty()) out.code(finding.key_query);
}

void write_extension(const Finding& finding, Page& out) {
  if (!finding.extension_left.empty()) out.field("left", "by unskew's extension: " + finding.extension_left);
  if (finding.extension_options.empty()) return;
  out.field("cure", "unskew's Spark extension balances this with no change to the job. Give spark-submit:");
  out.code(join(finding.extension_options, " \\\n"));
}

void write_suggestion(const Suggestion& suggestion, Page& out) {
  out.field("try", suggestion.text);
  if (!suggestion.settings.empty()) out.code(join(suggestion.settings, "\n"));
  if (!suggestion.code.empty()) out.code(suggestion.code);
}

std::string title_of(const Application& app) {
  std::vector<std::string> parts = {abbreviate(app.name.empty() ? app.source : app.name, 80)};
  if (!app.attempt.empty()) parts.push_back("attempt " + app.attempt);
  if (!app.spark_version.empty()) parts.push_back("Spark " + app.spark_version);
  parts.push_back(format_duration(app.end_ms - app.start_ms));
  parts.push_back(counted(std::ssize(app.stages), "stage"));
  return join(parts, " · ");
}

/// Those that cost time. Failing that, skewed keys that cost little at this size, and then what was split.
std::vector<const Finding*> leading_findings(const std::vector<Finding>& findings) {
  using Test = bool (*)(const Finding&);
  constexpr auto kTests = std::to_array<Test>({
      [](const Finding& f) { return f.severity > Severity::info; },
      [](const Finding& f) { return is_key_skew(f.cause); },
      [](const Finding& f) { return f.cause == Cause::split_by_aqe || f.cause == Cause::split_by_extension; },
  });
  std::vector<const Finding*> leading;
  for (const Test test : kTests) {
    for (const Finding& finding : findings) {
      if (test(finding) && leading.size() < kMaxFullFindings) leading.push_back(&finding);
    }
    if (!leading.empty()) break;
  }
  return leading;
}

std::string clean_verdict(const Diagnosis& diagnosis) {
  if (diagnosis.application.stages.empty()) return "no stage ran, so there is nothing to diagnose";
  const auto absorbed = std::ranges::count(diagnosis.findings, Cause::absorbed, &Finding::cause);
  const auto minor = std::ssize(diagnosis.findings) - absorbed;
  std::string verdict = "no skew";
  if (minor > 0)
    verdict += fmt::format(" that costs time; --all shows {}", counted(minor, "minor finding"));
  else if (absorbed > 0)
    verdict += fmt::format(" (Spark absorbed repeated keys before {})", counted(absorbed, "shuffle"));
  return verdict;
}

void draw_finding(const Application& app, const Finding& finding, const DiagnosisView& view, Page& out) {
  const Stage& stage = *app.find_stage(finding.stage, finding.attempt);
  out.timeline(app, stage);
  if (is_data_skew(finding.cause)) {
    std::vector<Histogram> histograms =
        finding.fix ? predicted_histograms(*finding.fix, finding.fix->remedies.front()) : std::vector<Histogram>();
    histograms.resize(std::max<size_t>(1, histograms.size()));
    // The rows read do not show the skew of a stuck task, of an exploding join, or of a few huge rows.
    Histogram measured = task_histogram("As it ran", stage);
    if (const Summary rows = summarize(measured.rows); !finding.unfinished && rows.max > 2 * rows.median)
      histograms.front() = std::move(measured);
    out.histograms(histograms);
  }
  if (finding.culprit != kNoNode) out.plan(app.query_of(stage)->plans[finding.plan], finding.culprit, !view.redacts);
}

void write_overview(const Diagnosis& diagnosis, const DiagnosisView& view, Page& out) {
  const std::vector<const Finding*> leading = leading_findings(diagnosis.findings);
  out.title(title_of(diagnosis.application), leading.empty() ? clean_verdict(diagnosis) : "");
  for (const Finding* finding : leading) write_finding(diagnosis.application, *finding, view, out);
  if (const auto others = std::ssize(diagnosis.findings) - std::ssize(leading); others > 0 && !leading.empty())
    out.note(fmt::format("--all shows {} and every stage", counted(others, "smaller finding")));
}

void write_in_full(const Diagnosis& diagnosis, const DiagnosisView& view, Page& out) {
  const Application& app = diagnosis.application;
  out.title(title_of(app), "");
  for (const Finding& finding : diagnosis.findings) {
    if (view.stage.value_or(finding.stage) == finding.stage) write_finding(app, finding, view, out);
  }
  for (const Stage& stage : app.stages) {
    if (view.stage == stage.id) write_stage(app, stage, out);
  }
  if (!view.stage) write_stage_list(app, out);
}

}  // namespace

void write_finding(const Application& app, const Finding& finding, const DiagnosisView& view, Page& out) {
  const Stage& stage = *app.find_stage(finding.stage, finding.attempt);
  write_headline(app, finding, out);
  out.field("where", describe(finding.site));
  out.field("from", describe_origin(app, stage));
  out.field(finding.unfinished ? "done" : "tasks", task_times(stage));
  const bool is_other_cause = !is_data_skew(finding.cause) && !is_handled(finding.cause) && !finding.unfinished;
  out.field("why", (is_other_cause ? "not data skew: " : "") + finding.evidence);
  if (const std::vector<int32_t>& cancelled = finding.cancelled_stages; !cancelled.empty()) {
    out.field("also", fmt::format("Spark cancelled stage{} {} because of this", cancelled.size() > 1 ? "s" : "",
                                  fmt::join(cancelled, ", ")));
  }
  // The cure comes before any code, and so before the query that finds the key.
  if (finding.key_query.empty()) write_keys(finding, out);
  write_extension(finding, out);
  if (!finding.key_query.empty()) write_keys(finding, out);
  for (const AqeObstacle& obstacle : finding.aqe) {
    out.field(&obstacle == finding.aqe.data() ? "AQE" : "",
              obstacle.message + (obstacle.settings.empty() ? "" : "; set"));
    if (!obstacle.settings.empty()) out.code(join(obstacle.settings, "\n"));
  }
  for (const OversizedFile& file : finding.files)
    out.field(&file == finding.files.data() ? "files" : "", describe(file));
  draw_finding(app, finding, view, out);
  if (finding.fix) write_fix(*finding.fix, out);
  if (finding.suggestion) write_suggestion(*finding.suggestion, out);
  out.field("next", finding.advice);
}

void write_diagnosis(const Diagnosis& diagnosis, const DiagnosisView& view, Page& out) {
  (view.all || view.stage ? write_in_full : write_overview)(diagnosis, view, out);
  out.warnings(diagnosis.application.warnings);
}

}  // namespace unskew
