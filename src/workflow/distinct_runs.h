// Counts each run once, however many copies of its log a folder holds.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "model/fleet.h"

namespace unskew {

class DistinctRuns {
 public:
  /// Whether this log and an earlier one both hold the whole of the same run.
  [[nodiscard]] bool is_repeat(const Application& app) const;

  /// Of the logs of one run, the one that has most of it counts.
  void add(const Application& app, FleetRun run);

  [[nodiscard]] std::vector<FleetRun> take() && { return std::move(runs_); }

 private:
  struct Extent {
    bool is_whole = false;
    int64_t end_ms = 0;

    auto operator<=>(const Extent&) const = default;
  };

  struct Copy {
    Extent extent;
    size_t position = 0;  ///< In `runs_`.
  };

  using Identity = std::tuple<std::string, std::string, std::string, int64_t>;

  static Identity identity_of(const Application& app) { return {app.id, app.attempt, app.name, app.start_ms}; }
  static Extent extent_of(const Application& app) { return {app.ended && app.warnings.empty(), app.end_ms}; }

  std::vector<FleetRun> runs_;
  std::map<Identity, Copy> copies_;  ///< A run with no id cannot be known again, and has none.
};

}  // namespace unskew
