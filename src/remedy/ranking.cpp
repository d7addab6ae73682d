#include "remedy/ranking.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace unskew {
namespace {

constexpr double kSkewedRatio = 3;
constexpr double kMinUsefulRatio = 1.5;

/// Best first.
enum class Tier : uint8_t { needs_no_remedy, cures, helps, stays_skewed, only_on_request };

struct Merit {
  Tier tier;
  Effort effort = Effort::setting;
  double time = 0;
  auto operator<=>(const Merit&) const = default;
};

/// What follows from a remedy's steps is not left to its author.
void derive_from_rewrite(Candidate& candidate) {
  Remedy& remedy = candidate.remedy;
  // One that is legal but not written yet may do anything.
  remedy.rereads_input |= remedy.rewrite ? reads_an_input_twice(*remedy.rewrite) : candidate.forecast.has_value();
  if (std::ranges::contains(remedy.hot_keys, KeyText())) remedy.rewrite.reset();
}

/// A broadcast leaves an exploding key's output to as many tasks as there are files, however many cores wait.
bool explodes_in_scans(const KeyModel& model, const Forecast& forecast, const Forecast& before, double map_rows) {
  return !model.keys.empty() && before.peak() > 2 * model.keys.front().most_rows() &&
         forecast.scan_peak > std::max(model.target_rows, load_of(0, 1.5 * map_rows));
}

/// A scan's tasks and AQE's pieces are as large as the user's files make them. They need only be no larger than a map
/// task, and a tenth of the skewed task.
bool cures(const KeyModel& model, const Forecast& forecast, const Forecast& before) {
  const double bound = kSkewedRatio * model.target_rows;
  const double map_rows = std::ranges::max(model.inputs | std::views::transform(&InputModel::largest_map_rows));
  const double bound_by_files = std::max(bound, std::min(map_rows, before.peak() / 10));
  return forecast.shuffle_peak <= (forecast.aqe_splits ? bound_by_files : bound) &&
         forecast.scan_peak <= bound_by_files && !explodes_in_scans(model, forecast, before, map_rows);
}

void add_notes(const KeyModel& model, Advice& advice) {
  const Remedy& best = advice.remedies.front();
  if (!best.is_none() && best.prediction.value_or(Prediction()).gain < 1.1 && advice.cores < kAssumedCores) {
    advice.notes.push_back(
        fmt::format("on {} the other tasks take as long as the large one, so this saves memory, and may be slower; "
                    "it saves time where more cores wait",
                    counted(advice.cores, "core")));
  }
  if (best.rereads_input && std::ranges::any_of(model.inputs, &InputModel::comes_from_a_join))
    advice.notes.emplace_back(
        "an input is itself a join, which runs again each time that it is read; persist it first");
  if (!model.options.salt_columns.empty())
    advice.notes.emplace_back("the predictions take the named salt columns to vary within each hot key");
  if (std::ranges::any_of(model.inputs,
                          [](const InputModel& input) { return input.profile->sample_fraction.has_value(); })) {
    advice.notes.emplace_back("the predictions rest on a sample; the rewrites are right for any data");
  }
}

}  // namespace

Candidate refused(std::string name, std::string reason) {
  return {{.name = std::move(name), .reason = std::move(reason)}};
}

bool is_skewed(const KeyModel& model, const Forecast& forecast) {
  return forecast.shuffle_peak > kSkewedRatio * model.target_rows;
}

Advice rank(const KeyModel& model, std::string operation, Candidate as_it_is, bool needs_remedy,
            std::vector<Candidate> candidates) {
  const int64_t cores = model.options.cores;
  Advice advice{.operation = std::move(operation),
                .inputs = model.code_inputs,
                .version = model.options.settings.version,
                .cores = cores,
                .names = model.options.settings.names()};
  const Forecast before = as_it_is.forecast.value_or(Forecast());
  as_it_is.remedy.prediction = before.predict(before, cores);

  std::vector<std::pair<Merit, Remedy>> useful;
  useful.emplace_back(Merit{needs_remedy ? Tier::stays_skewed : Tier::needs_no_remedy}, std::move(as_it_is.remedy));
  std::ranges::for_each(candidates, derive_from_rewrite);
  for (auto& [remedy, effort, forecast, why_useless] : candidates) {
    if (!forecast) {
      advice.rejected.push_back(std::move(remedy));
      continue;
    }
    remedy.prediction = forecast->predict(before, cores);
    // Timed on a cluster, even if the user's few cores would hide the difference.
    const double time = forecast->time(std::max(cores, kAssumedCores));
    const bool helps = forecast->peak() * kMinUsefulRatio <= before.peak();
    if (!helps && !remedy.changes_result) {
      remedy.reason = needs_remedy ? "it leaves the largest task about as large" : "there is no skew for it to remove";
      if (!why_useless.empty()) remedy.reason = why_useless;
      advice.rejected.push_back(std::move(remedy));
    } else if (effort == Effort::only_on_request || remedy.changes_result) {
      useful.emplace_back(Merit{Tier::only_on_request}, std::move(remedy));
    } else if (cures(model, *forecast, before)) {
      useful.emplace_back(Merit{Tier::cures, effort, time}, std::move(remedy));
    } else {
      useful.emplace_back(Merit{.tier = Tier::helps, .time = time}, std::move(remedy));
    }
  }
  std::ranges::stable_sort(useful, {}, &std::pair<Merit, Remedy>::first);
  for (auto& [merit, remedy] : useful) advice.remedies.push_back(std::move(remedy));
  if (needs_remedy && advice.remedies.front().is_none())
    advice.remedies.front().reason += "; unskew has no rewrite that removes it";
  add_notes(model, advice);
  return advice;
}

}  // namespace unskew
