// Many applications, ranked by what skew costs them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/finding.h"

namespace unskew {

inline constexpr double kMillisPerHour = 3'600'000;

/// What a whole run took, with all that unskew's extension added to it.
struct RunCost {
  int64_t wall_ms = 0, core_ms = 0, task_ms = 0, files = 0;
  int64_t extension_task_ms = 0;  ///< Those of `task_ms` that its own stages took.
  int64_t input_rows = 0;
  bool has_uncounted_files = false;
};

/// What the extension would win back of the time lost.
struct Savings {
  struct Left {
    std::string reason;  ///< Of one of the stages.
    int64_t stages = 0, time_lost_ms = 0;
  };

  int64_t time_ms = 0;
  int64_t observed_ms = 0;  ///< Those of `time_ms` whose cure the extension itself has foretold.
  double core_hours = 0;
  int64_t unfinished_stages = 0;     ///< That it would cut. What that saves cannot be told.
  std::map<std::string, Left> left;  ///< By the reason's code.

  Savings& operator+=(const Savings& more);
};

/// What is kept of a diagnosis once its application has left memory.
struct FleetRun {
  size_t index = 0;  ///< Among the applications, in the order that they were read.
  std::string id, source;
  std::string job;           ///< What repeated runs have in common.
  int64_t time_lost_ms = 0;  ///< To data skew alone.
  double core_hours_lost = 0;
  std::optional<Severity> severity;  ///< Of its worst finding, whatever the cause.
  std::string finding;
  Savings savings;
  RunCost cost;
  bool has_finished = true;
};

struct FleetJob {
  std::string name;
  std::vector<FleetRun> runs;  ///< The worst first.
  int64_t time_lost_ms = 0;
  double core_hours_lost = 0;
  Savings savings;
};

struct Fleet {
  std::vector<FleetJob> jobs;        ///< The worst first.
  std::vector<std::string> skipped;  ///< Why each of the files that gave no application did not.
  bool lacks_a_log = false;          ///< One of those was named, or is damaged: it is not just another kind of file.

  [[nodiscard]] size_t run_count() const;
  [[nodiscard]] Savings savings() const;
};

}  // namespace unskew
