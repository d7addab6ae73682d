// A stage as the causes see it.
#pragma once

#include <vector>

#include "diagnose/stage_plan.h"
#include "model/application.h"

namespace unskew {

struct StageView {
  const Application& app;
  const Stage& stage;
  const StagePlan& plan;
  const Settings& settings;
  std::vector<const Stage*> producers;

  /// Successful tasks that do the same work, so that comparing them makes sense: all of the stage's, or those of one
  /// branch of a union.
  std::vector<const Task*> tasks;

  /// Whether the tasks' loads come from a partitioner, and not from how the source is split.
  [[nodiscard]] bool reads_shuffle() const;
  [[nodiscard]] bool joins_rdds() const;
  [[nodiscard]] bool joins_buckets() const;
  [[nodiscard]] bool was_split_by_aqe() const;

  /// Whether it has a window whose time for a key is its rows times a frame's.
  [[nodiscard]] bool slides_frames() const;

  /// The most that AQE would pack into one task from several partitions; zero if it did not coalesce. A task that
  /// is no larger says nothing about any one partition.
  [[nodiscard]] int64_t largest_pack_bytes() const;
};

/// The stage's successful tasks, by the branch of a union that they ran. A scan of one task has no peers of its own,
/// and joins the scan that has most.
[[nodiscard]] std::vector<std::vector<const Task*>> comparable_tasks(const Stage& stage, const StagePlan& plan);

}  // namespace unskew
