// `unskew profile`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/cluster_options.h"
#include "cli/console.h"
#include "cli/output.h"
#include "model/key_profile.h"

namespace unskew {

struct ProfileCommand {
  std::vector<std::string> data;
  std::optional<int64_t> version;
  std::string key, columns, order;
  ClusterOptions cluster;
  double min_share = kDefaultMinShare;
  std::optional<double> sample_fraction;
  bool redact = false;
  std::optional<Severity> fail_on;
  Output output;

  [[nodiscard]] ExitStatus run(Console& console) const;
};

}  // namespace unskew
