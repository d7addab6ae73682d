// Whether unskew's Spark extension would cure a finding.
#pragma once

#include "diagnose/stage_view.h"
#include "model/finding.h"

namespace unskew {

/// Sets the finding's `extension_options` if the extension would cure it, or `extension_left` if it ran and did not.
void advise_extension(const StageView& view, Finding& finding);

}  // namespace unskew
