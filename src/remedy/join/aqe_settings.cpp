// The fewest settings under which AQE splits the hot partition itself.
#include <fmt/format.h>

#include <algorithm>

#include "remedy/join/join_forecast.h"
#include "remedy/join/remedies.h"

namespace unskew::join_remedy {
namespace {

std::string lasting_obstacle(const JoinModel& model) {
  const Settings& settings = model.options.settings;
  const JoinType type = model.query.type;
  if (settings.version.major < 3) return "AQE splits joins only from Spark 3.0";
  if (type == JoinType::full_outer) return "AQE never splits a full outer join";
  if (const Side side = model.keys.empty() ? Side::left : model.heavier_side(model.keys.front());
      !model.keys.empty() && !can_divide(type, side)) {
    return fmt::format("AQE never splits the {} side of a {}", name_of(side), describe(type));
  }
  if (!model.query.has_plain_shuffles) return "AQE splits no join whose side is repartitioned or bucketed";
  if (model.query.partitioning_is_reused && settings.version < SparkVersion{3, 3}) {
    return "a split would add a shuffle for the step that follows, which only Spark 3.3 and later can be told to "
           "accept";
  }
  return {};
}

}  // namespace

Candidate aqe_settings(const JoinModel& model) {
  if (std::string obstacle = lasting_obstacle(model); !obstacle.empty())
    return refused("aqe_settings", std::move(obstacle));
  Remedy remedy{.name = "aqe_settings", .reason = "with these settings, AQE splits the hot partition itself"};
  Settings settings = model.options.settings;
  const auto set = [&](std::string_view key, const std::string& value) {
    settings.set(key, value);
    remedy.settings.emplace_back(key, value);
  };

  if (!settings.adaptive) set(conf::kAdaptive, "true");
  if (!settings.skew_join) set(conf::kSkewJoin, "true");
  if (model.query.partitioning_is_reused && !settings.force_skew_join) {
    set(conf::kForceSkewJoin, "true");
    remedy.caveats.emplace_back("the step that follows gets a shuffle of its own");
  }
  if (model.query.partitioning_is_reused && settings.combines_aggregates) set(conf::kCombineAggregates, "false");
  if (model.partitions > settings.max_accurate_partitions && settings.accurate_block_factor <= 0 &&
      settings.version >= SparkVersion{3, 3}) {
    set(conf::kAccurateBlockFactor, "5");
    remedy.caveats.push_back(
        fmt::format("{} takes effect only when the application starts", conf::kAccurateBlockFactor));
  }
  Forecast forecast = forecast_join(model, settings);
  if (!forecast.aqe_splits && is_skewed(model, forecast)) {
    const int64_t target_bytes = scaled(1, model.target_bytes);
    if (settings.skew_threshold_bytes > 2 * target_bytes)
      set(conf::kSkewThreshold, format_size_setting(2 * target_bytes));
    if (settings.advisory_bytes > 2 * target_bytes) set(conf::kAdvisorySize, format_size_setting(target_bytes));
    if (settings.skew_factor > 2 && !forecast_join(model, settings).aqe_splits) set(conf::kSkewFactor, "2");
    forecast = forecast_join(model, settings);
  }

  RewriteBuilder rewrite = model.new_rewrite();
  rewrite.add(model.plain_join(), {0, 1});
  remedy.rewrite = std::move(rewrite).finish();
  std::string why_useless = "no setting would change what AQE does";
  if (is_skewed(model, forecast) && !model.keys.empty()) {
    const bool explodes = model.load(model.keys.front()) > 2 * model.keys.front().most_rows();
    why_useless = explodes ? "AQE weighs the bytes that go into a join, not the rows that come out"
                           : "AQE splits only between map tasks, and too few of them hold the hot rows";
  }
  return {std::move(remedy), Effort::setting, forecast, std::move(why_useless)};
}

}  // namespace unskew::join_remedy
