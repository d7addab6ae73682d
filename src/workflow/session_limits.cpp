#include "workflow/session_limits.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "remedy/plan_options.h"

namespace unskew {
namespace {

template <typename Op>
bool has_step(const Remedy& remedy) {
  return remedy.rewrite && std::ranges::any_of(remedy.rewrite->steps,
                                               [](const Step& step) { return std::holds_alternative<Op>(step.op); });
}

std::string why_unsafe(const Remedy& remedy, std::span<const SparkFrame> frames, const Advice& advice) {
  if (has_step<step::Bucket>(remedy)) return "it writes new tables; `unskew plan` prints the code for that";
  if (has_step<step::Rebalance>(remedy) && advice.version.major < 4)
    return "before Spark 4, only SQL can give the hint its columns";
  if (remedy.rewrite && std::ranges::any_of(remedy.rewrite->steps, &Step::is_side_output))
    return "it has two results; call unskew.quarantine first";
  for (const SparkFrame& frame : frames) {
    if (remedy.rereads_input && !frame.unrepeatable_step.empty()) {
      return fmt::format(
          "it reads its input twice, and {} is not known to give the same rows each time; if it does, pass "
          "deterministic=True",
          frame.unrepeatable_step);
    }
  }
  return {};
}

std::string why_only_on_request(const Remedy& remedy, const Settings& settings, std::span<const SparkFrame> frames,
                                const Advice& advice) {
  if (!remedy.settings.empty()) return "it changes the session's settings, so it is applied only by name";
  if (!remedy.rewrite || !broadcasts_an_input(*remedy.rewrite)) return {};
  if (settings.broadcast_bytes < 0) return "the session has turned broadcast joins off";
  for (const auto& [frame, profile] : std::views::zip(frames, advice.profiles)) {
    const bool has_grown = frame.estimated_bytes.value_or(0) / 2 > profile.estimated_bytes.value_or(INT64_MAX);
    if (profile.is_assumed() || has_grown) return "the inputs' present sizes have not been counted";
  }
  return {};
}

/// Rejects the remedy. If it was the best, the user is told what was missed.
void hold_back(const Remedy& remedy, std::string why, Advice& advice) {
  if (advice.remedies.front().name == remedy.name) {
    advice.held_back.push_back(fmt::format("{} would help, but {}", remedy.name, why));
    advice.notes.push_back(advice.held_back.back());
  }
  advice.reject(remedy.name, std::move(why));
}

}  // namespace

int64_t broadcast_budget(const Session& session) {
  constexpr int64_t kShareOfMemory = 8;
  return std::min(PlanOptions().broadcast_budget_bytes, session.memory_bytes.value_or(INT64_MAX) / kShareOfMemory);
}

void apply_session_limits(const Session& session, std::span<const SparkFrame> frames, std::string_view named,
                          Advice& advice) {
  const std::string wanted = named.empty() ? "" : advice.find(named).name;
  std::vector<Remedy> all = advice.remedies;
  all.append_range(advice.rejected |
                   std::views::filter([&](const Remedy& remedy) { return remedy.name == wanted && remedy.rewrite; }));
  for (const Remedy& remedy : all) {
    std::string why = why_unsafe(remedy, frames, advice);
    if (why.empty() && remedy.name != wanted) why = why_only_on_request(remedy, session.settings, frames, advice);
    if (why.empty()) continue;
    if (remedy.rereads_input)
      hold_back(remedy, std::move(why), advice);
    else
      advice.reject(remedy.name, std::move(why));
  }
  if (std::ranges::any_of(advice.profiles, &KeyProfile::is_assumed)) {
    for (Remedy& remedy : std::array{std::span(advice.remedies), std::span(advice.rejected)} | std::views::join)
      remedy.prediction.reset();
    advice.notes.emplace_back("sizes are assumed, not counted; the rewrites are right for any data");
  }
}

void keep_references(Advice& advice, const std::string& excepted) {
  constexpr std::string_view kWhy =
      "references such as df[\"column\"] would not resolve on its result; keep_references=False allows that";
  std::vector<Remedy> all = advice.remedies;
  all.append_range(advice.rejected);
  for (const Remedy& remedy : all) {
    if (!remedy.keeps_references && remedy.name != excepted) hold_back(remedy, std::string(kWhy), advice);
  }
}

}  // namespace unskew
