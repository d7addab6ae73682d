// `unskew diagnose`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/console.h"
#include "cli/log_options.h"
#include "cli/output.h"
#include "report/code.h"

namespace unskew {

struct DiagnoseCommand {
  std::vector<std::string> logs;
  bool all = false;
  std::optional<int32_t> stage;
  LogOptions options;
  std::optional<Severity> fail_on;
  std::optional<Language> language;
  Output output;

  [[nodiscard]] ExitStatus run(Console& console) const;
};

}  // namespace unskew
