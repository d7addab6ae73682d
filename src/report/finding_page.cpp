// One finding: its verdict, its evidence, and what to do.
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "model/input_advice.h"
#include "report/advice_page.h"
#include "report/diagnosis_page.h"
#include "report/finding_code.h"
#include "report/stage_page.h"
#include "spark/summary.h"

namespace unskew {
namespace {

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

std::string describe_outlook(const Outlook& outlook) {
  switch (outlook.verdict) {
    case Outlook::Verdict::would_cure: return "unskew's extension observed this stage, and would balance it";
    case Outlook::Verdict::likely:
      return "unskew's Spark extension will likely balance this, with no change to the job";
    case Outlook::Verdict::likely_from_history:
      return "sizes do not show this work, so unskew's Spark extension will likely balance it once it has seen a run";
    case Outlook::Verdict::skipped: return "unskew's extension skipped it: " + outlook.reason;
    case Outlook::Verdict::unknown: return "unskew's Spark extension balances this only if " + outlook.reason;
    case Outlook::Verdict::unlikely: break;
  }
  const bool is_up_to_settings = outlook.code == "no_gain" || outlook.code == "no_aqe";
  return is_up_to_settings ? "unskew's Spark extension would likely skip this: " + outlook.reason : "";
}

void write_extension(const Outlook& outlook, Page& out) {
  if (outlook.failed_to_load) {
    out.field("jar",
              "the job names unskew's extension, which did not run: its jar was missing, for another Spark or "
              "Scala, or disabled. The driver's log says which");
  }
  out.field("cure", describe_outlook(outlook) + (outlook.options.empty() ? "" : ". Give spark-submit:"));
  if (!outlook.options.empty()) out.code(join(outlook.options, " \\\n"));
}

void write_symptoms(const Application& app, const Stage& stage, const Finding& finding, Page& out) {
  out.field("from", describe_origin(app, stage));
  out.field(finding.unfinished ? "done" : "tasks", task_times(stage));
  const bool is_other_cause = !is_data_skew(finding.cause) && !is_handled(finding.cause) && !finding.unfinished;
  out.field("why", (is_other_cause ? "not data skew: " : "") + finding.evidence);
  if (const std::vector<int32_t>& cancelled = finding.cancelled_stages; !cancelled.empty()) {
    out.field("also", fmt::format("Spark cancelled stage{} {} because of this", cancelled.size() > 1 ? "s" : "",
                                  fmt::join(cancelled, ", ")));
  }
}

void write_obstacles(const Finding& finding, Page& out) {
  for (const AqeObstacle& obstacle : finding.aqe) {
    out.field(&obstacle == finding.aqe.data() ? "AQE" : "",
              obstacle.message + (obstacle.settings.empty() ? "" : "; set"));
    if (!obstacle.settings.empty()) out.code(join(obstacle.settings, "\n"));
  }
  for (const OversizedFile& file : finding.files)
    out.field(&file == finding.files.data() ? "files" : "", describe(file));
}

void write_remedy(const Finding& finding, std::span<const Listing> code, Page& out) {
  // Beside a cure, it is no news that no rewrite helps.
  if (finding.has_cure() && finding.fix && finding.fix->remedies.front().is_none()) return;
  if (finding.fix) write_fix(*finding.fix, code, out);
  if (!finding.how_to_fix.empty()) {
    out.field("run", "its code needs the hot values, which this counts where the data is:");
    out.code(finding.how_to_fix);
  }
  if (finding.suggestion) {
    out.field("try", finding.suggestion->text);
    out.listings(code, Page::Placement::under_field);
  }
  out.field("next", finding.advice);
}

void draw_finding(const Application& app, const Finding& finding, const DiagnosisView& view, Page& out) {
  const Stage& stage = *app.find_stage(finding.stage, finding.attempt);
  out.timeline(app, stage, finding.task);
  if (is_data_skew(finding.cause)) {
    std::vector<Histogram> histograms = finding.fix && !finding.fix->is_suggestion
                                            ? predicted_histograms(*finding.fix, finding.fix->remedies.front())
                                            : std::vector<Histogram>();
    histograms.resize(std::max<size_t>(1, histograms.size()));
    // What tasks read does not show the skew of a stuck task, or of an exploding join. A few huge rows show in bytes.
    for (const Measure measure : {Measure::rows, Measure::bytes}) {
      Histogram measured = task_histogram("As it ran", stage, measure);
      if (finding.task) measured.hot = {*finding.task};
      if (const Summary loads = summarize(measured.rows); finding.unfinished || loads.max <= 2 * loads.median) continue;
      if (measure == Measure::bytes) histograms.resize(1);
      histograms.front() = std::move(measured);
      break;
    }
    out.histograms(histograms);
  }
  if (finding.culprit != kNoNode) out.plan(app.query_of(stage)->plans[finding.plan], finding.culprit, !view.redacts);
}

}  // namespace

void write_finding(const Application& app, const Finding& finding, const DiagnosisView& view, Page& out) {
  const Stage& stage = *app.find_stage(finding.stage, finding.attempt);
  std::vector<Listing> code = code_of(finding, app.runs_sql(stage));
  if (view.is_brief && !code.empty()) code.resize(1);
  write_headline(app, finding, out);
  out.field("where", describe(finding.site));
  // A terminal leaves its reader at the end, and a browser at the start.
  if (!out.is_interactive()) write_symptoms(app, stage, finding, out);
  if (finding.key_query.empty()) write_keys(finding, out);
  if (finding.extension) write_extension(*finding.extension, out);
  if (out.is_interactive()) {
    write_remedy(finding, code, out);
    out.note("The evidence");
    write_symptoms(app, stage, finding, out);
  }
  if (!finding.key_query.empty()) write_keys(finding, out);
  write_obstacles(finding, out);
  if (!view.is_brief) draw_finding(app, finding, view, out);
  if (!out.is_interactive()) write_remedy(finding, code, out);
}

}  // namespace unskew
