// `unskew compare`.
#pragma once

#include <optional>
#include <string>

#include "cli/console.h"
#include "cli/log_options.h"
#include "cli/output.h"

namespace unskew {

struct CompareCommand {
  std::string before, after;
  bool all = false, has_same_data = false;
  LogOptions options;
  std::optional<Severity> fail_on;
  Output output;

  [[nodiscard]] ExitStatus run(Console& console) const;
};

}  // namespace unskew
