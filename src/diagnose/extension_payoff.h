// Whether the extension would find a cut worth making: the arithmetic of its package `choose`, on a log's figures.
#pragma once

#include "diagnose/stage_view.h"
#include "model/finding.h"

namespace unskew {

/// Those that the extension would plan for.
[[nodiscard]] int64_t planned_slots(const StageView& view);

[[nodiscard]] bool cut_would_pay(const StageView& view, const Finding& finding, int64_t slots);

}  // namespace unskew
