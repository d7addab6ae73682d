// The conditions of Spark's OptimizeSkewedJoin, in reverse.
#include "diagnose/aqe_obstacles.h"

#include <fmt/format.h>

#include <algorithm>

#include "diagnose/site.h"
#include "spark/aqe.h"

namespace unskew {
namespace {

/// The mean of the input's partitions beside the hot one.
int64_t cold_partition_bytes(const ShuffleInput& input, int64_t hot_bytes) {
  const int64_t total_bytes = total_of(input.producer->successful_tasks(), &TaskMetrics::shuffle_write_bytes);
  return std::max<int64_t>(1, (total_bytes - hot_bytes) / std::max<int64_t>(1, input.spec.partitions - 1));
}

/// Whether Spark reports the hot partition's blocks as average ones.
bool hides_block_sizes(const Settings& settings, const ShuffleInput& input, int64_t hot_bytes) {
  return input.spec.partitions > settings.max_accurate_partitions && settings.accurate_block_factor <= 0 &&
         hot_bytes < settings.accurate_block_bytes * writers_of(input);
}

using Obstacles = std::vector<AqeObstacle>;

std::string setting(std::string_view key, const auto& value) { return fmt::format("{}={}", key, value); }

AqeObstacle not_a_join(const StageView& view, Operator op) {
  const bool could_rebalance = op == Operator::repartition || op == Operator::write;
  if (could_rebalance && view.settings.version >= SparkVersion{3, 2}) {
    return {"not_a_join", "it splits only joins and REBALANCE hints, not a repartition"};
  }
  return {"not_a_join", fmt::format("it splits joins, but never the shuffle of {} {}",
                                    op == Operator::aggregate ? "an" : "a", name_of(op))};
}

/// AQE does split a rebalance, at the size that its writer asks for.
Obstacles rebalance_obstacles(const StageView& view, const ShuffleInput& input, std::optional<int64_t> hot_bytes) {
  Obstacles obstacles;
  if (!view.settings.splits_rebalance)
    obstacles.push_back({"off", "it is told not to split a rebalance", {setting(conf::kSplitRebalance, true)}});
  const int64_t target_bytes = input.spec.advisory_bytes.value_or(view.settings.advisory_bytes);
  if (hot_bytes && *hot_bytes <= 2 * target_bytes) {
    const bool is_icebergs = input.spec.advisory_bytes && writer_of(*view.plan.plan) == LakeWriter::iceberg;
    obstacles.push_back({"under_threshold",
                         fmt::format("the largest partition has {}, and it splits this shuffle into pieces of {}",
                                     format_bytes(*hot_bytes), format_bytes(target_bytes)),
                         {setting(is_icebergs ? "spark.sql.iceberg.advisory-partition-size" : conf::kAdvisorySize,
                                  std::max<int64_t>(1, *hot_bytes / 8))}});
  }
  if (obstacles.empty()) obstacles.push_back({"one_map_task", "it splits only between map tasks"});
  return obstacles;
}

std::optional<AqeObstacle> lasting_obstacle(const StageView& view, const Site& site, NodeId join) {
  const JoinType type = site.join_type.value_or(JoinType::inner);
  if (type == JoinType::full_outer) return AqeObstacle{"full_outer_join", "it never splits a full outer join"};
  for (const Side side : {Side::left, Side::right}) {
    if ((site.side == side || site.side == Side::both) && !can_divide(type, side)) {
      return AqeObstacle{"wrong_side",
                         fmt::format("it never splits the {} side of this {}", name_of(side), describe(type))};
    }
  }
  if (!reads_plain_shuffles(*view.plan.plan, join)) {
    return AqeObstacle{"not_a_plain_shuffle",
                       "it splits a join only if both sides were shuffled for that join; here one is repartitioned, "
                       "bucketed, or left partitioned by an earlier step"};
  }
  return std::nullopt;
}

std::optional<AqeObstacle> switched_off(const StageView& view) {
  const Settings& settings = view.settings;
  if (settings.version.major < 3) return AqeObstacle{"off", "skew handling needs Spark 3.0 or later"};
  if (!settings.adaptive) return AqeObstacle{"off", "it is off", {setting(conf::kAdaptive, true)}};
  if (find_role(*view.plan.plan, NodeRole::adaptive_root) == kNoNode) {
    return AqeObstacle{"off", "it is off for this query, as it is for streaming queries"};
  }
  if (!settings.skew_join) return AqeObstacle{"off", "its skew handling is off", {setting(conf::kSkewJoin, true)}};
  return std::nullopt;
}

void add_size_obstacles(const StageView& view, const ShuffleInput& input, int64_t hot_bytes, Obstacles& obstacles) {
  const Settings& settings = view.settings;
  const int64_t cold_bytes = cold_partition_bytes(input, hot_bytes);

  if (writers_of(input) == 1) {
    obstacles.push_back({"one_map_task", "it splits only between map tasks, and a single task wrote this side"});
  } else if (hides_block_sizes(settings, input, hot_bytes)) {
    obstacles.push_back({"too_many_partitions",
                         fmt::format("above {} partitions it sees only average block sizes, which hide the hot one",
                                     format_exact(settings.max_accurate_partitions)),
                         {settings.version >= SparkVersion{3, 3}
                              ? setting(conf::kAccurateBlockFactor, 5)
                              : setting(conf::kShufflePartitions, settings.max_accurate_partitions)}});
  }

  const int64_t needed_bytes = std::max(skew_threshold_bytes(settings, cold_bytes), settings.advisory_bytes);
  if (hot_bytes > needed_bytes) return;
  AqeObstacle obstacle{"under_threshold",
                       fmt::format("the hot partition has {} on this side, and it splits only above {}",
                                   format_bytes(hot_bytes), format_bytes(needed_bytes))};
  const int64_t piece_bytes = std::max(cold_bytes, hot_bytes / 16);
  if (settings.skew_threshold_bytes > hot_bytes / 2)
    obstacle.settings.push_back(setting(conf::kSkewThreshold, format_size_setting(hot_bytes / 2)));
  if (settings.advisory_bytes > hot_bytes / 2)
    obstacle.settings.push_back(setting(conf::kAdvisorySize, format_size_setting(piece_bytes)));
  if (scaled(cold_bytes, settings.skew_factor) >= hot_bytes) obstacle.settings.push_back(setting(conf::kSkewFactor, 2));
  obstacles.push_back(std::move(obstacle));
}

Obstacles late_broadcast_obstacles(const StageView& view, const ShuffleInput& input, std::optional<int64_t> hot_bytes) {
  Obstacles obstacles;
  if (const std::optional<AqeObstacle> off = switched_off(view)) obstacles.push_back(*off);
  if (hot_bytes && input.producer != nullptr) add_size_obstacles(view, input, *hot_bytes, obstacles);
  return obstacles;
}

}  // namespace

int64_t writers_of(const ShuffleInput& input) {
  const auto writes = [](const Task* task) { return task->metrics.shuffle_write_bytes > 0; };
  return std::ranges::count_if(input.producer->successful_tasks(), writes);
}

bool partitioning_is_reused(const StagePlan& plan, NodeId join) {
  for (const NodeId id : nodes_above(plan, join)) {
    const NodeKind kind = plan[id].kind;
    if (kind == NodeKind::shuffled_join || kind == NodeKind::window) return true;
    // A first half that merely prepares the next shuffle needs no partitioning.
    if (kind == NodeKind::aggregate) {
      NodeId above = plan[id].parent;
      while (above != kNoNode && plan[above].kind == NodeKind::wrapper) above = plan[above].parent;
      if (above == kNoNode || plan[above].kind != NodeKind::shuffle) return true;
    }
  }
  return false;
}

Obstacles find_aqe_obstacles(const StageView& view, const Finding& finding, std::optional<int64_t> hot_bytes) {
  const Site& site = finding.site;
  if (site.join != kNoNode && view.plan[site.join].role() == NodeRole::special_join) return {};
  if (finding.cause == Cause::join_explosion)
    return {{"blind_to_output", "it weighs the bytes that go into a join, not the rows that come out"}};
  if (!site.input || site.op == Operator::other) return {};
  const ShuffleInput& input = view.plan.inputs[*site.input];
  if (input.skewed_partitions > 0) {
    return {{"one_map_task", "it split the partition, but only between map tasks, and few of those hold the hot rows"}};
  }
  const bool is_rebalance = input.spec.origin == ShuffleOrigin::rebalance && consumer_of(view.plan, input) == kNoNode;
  if (is_rebalance && view.settings.adaptive) return rebalance_obstacles(view, input, hot_bytes);
  if (site.op != Operator::join) return {not_a_join(view, site.op)};

  const NodeId join = consumer_of(view.plan, input);
  // From 4.2 it splits the streamed side too.
  if (join == kNoNode && view.settings.version < SparkVersion{4, 2})
    return {{"late_broadcast", "it made this a broadcast join after the shuffle was written, and splits no such join"}};
  if (join == kNoNode) return late_broadcast_obstacles(view, input, hot_bytes);
  if (std::ranges::any_of(heirs_of(view.plan, join),
                          [&](NodeId heir) { return view.plan[heir].kind != NodeKind::shuffled_join; }))
    return {{"extra_shuffle", "a split would only move the hot key to the step that follows"}};
  std::optional<AqeObstacle> off = switched_off(view);
  if (const auto lasting = lasting_obstacle(view, site, join)) {
    if (!off) return {*lasting};
    return {*lasting, {"off", off->message + " too, but turning it on would not help by itself"}};
  }

  Obstacles obstacles;
  if (off) obstacles.push_back(std::move(*off));
  if (partitioning_is_reused(view.plan, join) && !view.settings.force_skew_join) {
    obstacles.push_back(
        {"extra_shuffle", "a split would add a shuffle, because a later step relies on the join's partitioning"});
    if (view.settings.version >= SparkVersion{3, 3}) obstacles.back().settings = {setting(conf::kForceSkewJoin, true)};
    if (view.settings.combines_aggregates)
      obstacles.back().settings.push_back(setting(conf::kCombineAggregates, false));
  }
  if (hot_bytes && input.producer != nullptr) add_size_obstacles(view, input, *hot_bytes, obstacles);
  if (obstacles.empty() && hot_bytes) {
    obstacles.push_back(
        {"unknown", "it is on and the log shows no obstacle; it cannot split rows that one map task wrote"});
  }
  return obstacles;
}

}  // namespace unskew
