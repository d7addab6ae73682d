#include "diagnose/extension_advice.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "diagnose/extension_guess.h"
#include "diagnose/site.h"
#include "diagnose/spread.h"
#include "diagnose/time_lost.h"

namespace unskew {
namespace {

/// Of a join, either side's cut cures it.
const SkewRecord* record_of(const StagePlan& plan, const Site& site) {
  std::vector<const SkewRecord*> records = plan.scan_records;
  for (const ShuffleInput& input : plan.inputs) {
    const bool is_blamed = site.input && (&input == &plan.inputs[*site.input] ||
                                          (site.side == Side::both && consumer_of(plan, input) == site.join));
    if (is_blamed) records.append_range(input.records);
  }
  std::erase_if(records, [](const SkewRecord* record) {
    return record->fate != SkewRecord::Fate::would_cure && record->reason.empty();
  });
  return records.empty() ? nullptr : std::ranges::min(records, {}, &SkewRecord::fate);
}

bool is_watching(const StageView& view) {
  return view.app.has_run_extension && !equals_ignoring_case(view.settings.extension_mode, "off");
}

bool counts_pairs(const Settings& settings) { return equals_ignoring_case(settings.looks_for_explosions, "true"); }

Outlook verdict_on(const StageView& view, const Finding& finding) {
  using enum Outlook::Verdict;
  const SkewRecord* record = record_of(view.plan, finding.site);
  if (record != nullptr && record->fate == SkewRecord::Fate::would_cure)
    return {.verdict = would_cure, .by_history = record->by_history};
  const bool went_by_size = record == nullptr || record->code == "no_gain" || record->code == "small_files";
  Outlook guess = guess_outlook(view, finding);
  const bool is_hopeful = guess.verdict == likely || guess.verdict == likely_from_history;
  if (!is_watching(view) || (record == nullptr && !is_hopeful)) return guess;

  // It has seen the sizes, but perhaps not all the work.
  if (went_by_size && is_hopeful) {
    if (finding.cause == Cause::join_explosion && finding.site.input && !counts_pairs(view.settings)) return guess;
    if (would_teach(view, finding) && (record == nullptr || !record->by_history)) return {likely_from_history};
  }
  if (record == nullptr) return {skipped, "no_gain", "by the sizes of the tasks, a cut would not pay"};
  return {.verdict = skipped,
          .code = record->code.empty() ? "other" : record->code,
          .reason = record->reason,
          .by_history = record->by_history};
}

/// The log's own plugins stay. They go into a shell's command, so anything but names of classes is left to the user.
std::string plugins_with_ours(const Settings& settings) {
  const std::string own = replace_all(settings.plugins, " ", "");
  const auto is_in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '.' || c == ',' || c == '_'; };
  if (own.empty()) return "unskew.Plugin";
  return fmt::format("{},unskew.Plugin", std::ranges::all_of(own, is_in_name) ? own : "YOUR_PLUGINS");
}

std::vector<std::string> options_to_load(const Runtime& runtime, const Settings& settings) {
  const bool has_other_scala = settings.version.major == 3 && runtime.scala_version == "2.13";
  return {fmt::format(R"sh(--jars {}{}"$(python -m unskew jar --spark {}.{}{})")sh", runtime.jars,
                      runtime.jars.empty() ? "" : ",", settings.version.major, settings.version.minor,
                      has_other_scala ? " --scala 2.13" : ""),
          fmt::format("--conf {}={}", conf::kPlugins, plugins_with_ours(settings))};
}

std::vector<std::string> options_to_cure(const StageView& view, const Finding& finding, Outlook::Verdict verdict) {
  std::vector<std::string> options;
  if (!view.app.has_run_extension) options = options_to_load(view.app.runtime, view.settings);
  if (!equals_ignoring_case(view.settings.extension_mode, "fix"))
    options.push_back(fmt::format("--conf {}=fix", conf::kExtensionMode));
  // The log does not tell whether the extension would count an exploding join unasked.
  if (verdict == Outlook::Verdict::likely && finding.cause == Cause::join_explosion && !counts_pairs(view.settings))
    options.push_back(fmt::format("--conf {}=true", conf::kExplodingJoins));
  // Nor does it tell whether a file's size shows its work.
  const bool needs_history = verdict == Outlook::Verdict::likely_from_history ||
                             (verdict == Outlook::Verdict::likely && !finding.site.input && would_teach(view, finding));
  if (needs_history && !view.app.runtime.has_history)
    options.push_back(fmt::format("--conf {}=YOUR_FOLDER", conf::kExtensionHistory));
  return options;
}

/// The stage's cores then share its work, which grows by a tenth, after the extension's own jobs.
int64_t gain_of(const StageView& view, const Finding& finding) {
  constexpr int64_t kJobMs = 500;
  if (finding.unfinished || view.tasks.empty()) return 0;
  const std::vector<const Task*> tasks = view.stage.successful_tasks();
  const int64_t cores = std::max(view.stage.cores, peak_concurrency(view.stage));
  const int64_t took_ms = view.stage.end_ms - std::ranges::min(tasks, {}, &Task::launch_ms)->launch_ms;
  const int64_t shared_ms = scaled(total_of(tasks, &TaskMetrics::run_time_ms), 1.1) / cores;
  const int64_t jobs = finding.site.op == Operator::window || finding.site.op == Operator::sort ? 4 : 2;
  return std::clamp<int64_t>(took_ms - shared_ms - (jobs * kJobMs), 0, finding.time_lost_ms);
}

}  // namespace

Outlook outlook_of(const StageView& view, const Finding& finding) {
  Outlook outlook = verdict_on(view, finding);
  outlook.failed_to_load = view.settings.names_extension() && !view.app.has_run_extension;
  if (!outlook.code.empty()) return outlook;
  outlook.options = options_to_cure(view, finding, outlook.verdict);
  outlook.gain_ms = gain_of(view, finding);
  return outlook;
}

}  // namespace unskew
