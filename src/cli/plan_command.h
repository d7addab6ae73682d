// `unskew plan`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/cluster_options.h"
#include "cli/console.h"
#include "cli/output.h"
#include "model/finding.h"
#include "report/code.h"

namespace unskew {

/// The options of all four operations, as they were typed.
struct PlanCommand {
  Operator op = Operator::join;
  std::vector<std::string> data;
  std::optional<int64_t> version, right_version;
  std::string keys;
  std::string columns, right_columns;

  std::string how = "inner", predicate;
  bool is_grouped = false;
  std::vector<std::string> calls;
  std::string order, frame;
  std::optional<int64_t> top;
  bool keeps_null_keys = false, writes = false;

  ClusterOptions cluster;
  std::optional<double> sample_fraction;
  std::string broadcast_budget, salt_columns, names;
  std::optional<int64_t> salt_count;
  std::optional<std::string> default_key;

  std::string remedy;
  std::optional<Language> language;
  Output output;

  [[nodiscard]] ExitStatus run(Console& console) const;
};

}  // namespace unskew
