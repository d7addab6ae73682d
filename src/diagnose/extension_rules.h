// The extension's legality, as far as a plan's text shows it. What the text leaves open counts as illegal.
#pragma once

#include "diagnose/stage_plan.h"

namespace unskew {

/// Whether every step of the stage from `node` up would take a task in pieces.
[[nodiscard]] bool lets_pieces_pass(const StagePlan& plan, NodeId node);

/// Whether one of the extension's rules serves what reads this shuffle.
[[nodiscard]] bool may_be_cut(const StagePlan& plan, const ShuffleInput& input);

}  // namespace unskew
