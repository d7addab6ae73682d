// Steps that the planner's remedies would miss, or only move to the next step.
#include <fmt/format.h>

#include "base/text.h"
#include "diagnose/site.h"
#include "diagnose/suggestions.h"

namespace unskew {

std::optional<Suggestion> suggest_for_operator(const StageView& view, const Finding& finding) {
  const Site& site = finding.site;
  if (finding.cause == Cause::uneven_arrays) {
    return Suggestion{
        .text = fmt::format("put repartition({}) before the explode, which deals the rows with long arrays to "
                            "different tasks. If one array is the whole load, slice it into rows first",
                            view.settings.shuffle_partitions)};
  }
  if (site.op != Operator::join || !is_key_skew(finding.cause)) return std::nullopt;
  if (view.plan.plan == nullptr) {
    return Suggestion{
        .text =
            "count each side's keys with countByKey. Salt the hot ones on one side, and copy their partners "
            "on the other; or join DataFrames, where unskew can name the key and cure it"};
  }
  if (site.join == kNoNode && view.settings.reads_shuffles_locally)
    return Suggestion{.text = "hint the small side as a broadcast, so that this one is never shuffled"};
  if (site.join == kNoNode) {
    return Suggestion{.text =
                          "let each task read one map task's rows. Under a remote shuffle service, hint the small side "
                          "as a broadcast instead, so that this one is never shuffled",
                      .settings = {fmt::format("{}=true", conf::kLocalReads)}};
  }
  if (finding.cause == Cause::join_explosion || !window_follows(view.plan, site.join)) return std::nullopt;
  return Suggestion{
      .text = fmt::format("a window by {} follows, and would inherit the hot key from any fix of the join alone. "
                          "Cure both: the join with unskew.join, and then the window with unskew.window",
                          join(site.key_columns))};
}

}  // namespace unskew
