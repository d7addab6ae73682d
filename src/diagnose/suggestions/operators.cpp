// Steps that the planner's remedies would miss, or only move to the next step.
#include <fmt/format.h>

#include "base/text.h"
#include "diagnose/site.h"
#include "diagnose/suggestions.h"

namespace unskew {
namespace {

std::string describe_heir(const PlanNode& node) {
  if (node.kind == NodeKind::window) return "a window (unskew.window)";
  if (node.kind == NodeKind::aggregate) return "an aggregation that keeps every value (unskew.aggregate)";
  return fmt::format("another {} (unskew.join)", describe(node.as<JoinSpec>().type));
}

bool fills_cache(const StagePlan& plan, const Site& site) {
  if (site.op != Operator::repartition || !site.input) return false;
  for (NodeId id = plan[plan.inputs[*site.input].node].parent; id != kNoNode && plan[id].kind != NodeKind::shuffle;
       id = plan[id].parent) {
    if (plan[id].role() == NodeRole::cache) return true;
  }
  return false;
}

}  // namespace

std::optional<Suggestion> suggest_for_operator(const StageView& view, const Finding& finding) {
  const Site& site = finding.site;
  if (finding.cause == Cause::uneven_arrays) {
    return Suggestion{
        .text = fmt::format("put repartition({}) before the explode, which deals the rows with long arrays to "
                            "different tasks. If one array is the whole load, slice it into rows first",
                            view.settings.shuffle_partitions),
        .code = fmt::format("df = df.repartition({})", view.settings.shuffle_partitions),
        .sql = fmt::format("SELECT /*+ REPARTITION({}) */ * FROM df", view.settings.shuffle_partitions)};
  }
  if (is_key_skew(finding.cause) && fills_cache(view.plan, site)) {
    return Suggestion{.text = fmt::format("replace the repartition with a REBALANCE hint on {}. Before a cache, AQE "
                                          "follows that only with this setting",
                                          join(site.key_columns)),
                      .settings = {"spark.sql.optimizer.canChangeCachedPlanOutputPartitioning=true"}};
  }
  if (site.op != Operator::join || !is_key_skew(finding.cause)) return std::nullopt;
  if (view.plan.plan == nullptr) {
    return Suggestion{
        .text =
            "count each side's keys with countByKey. Salt the hot ones on one side, and copy their partners "
            "on the other; or join DataFrames, where unskew can name the key and cure it"};
  }
  if (site.join == kNoNode && view.settings.reads_shuffles_locally)
    return Suggestion{.text = "hint the small side as a broadcast, so that neither side is shuffled"};
  if (site.join == kNoNode) {
    return Suggestion{.text =
                          "let each task read one map task's rows. Under a remote shuffle service, hint the small side "
                          "as a broadcast instead, so that neither side is shuffled",
                      .settings = {fmt::format("{}=true", conf::kLocalReads)}};
  }
  if (finding.cause != Cause::join_explosion && site.input &&
      view.plan.inputs[*site.input].spec.origin == ShuffleOrigin::repartition) {
    return Suggestion{.text =
                          fmt::format("the job itself repartitions this side by {}, which gathers the hot key whatever "
                                      "the join does, and keeps AQE from splitting it. Remove that repartition",
                                      join(site.key_columns))};
  }
  std::vector<std::string> heirs;
  for (const NodeId heir : heirs_of(view.plan, site.join)) heirs.push_back(describe_heir(view.plan[heir]));
  if (finding.cause == Cause::join_explosion || heirs.empty()) return std::nullopt;
  return Suggestion{.text =
                        fmt::format("a fix of this join alone would only move the hot key to what follows on {}: {}. "
                                    "In PySpark, import unskew and cure them together with its calls, starting with "
                                    "unskew.join(..., grouped=True)",
                                    join(site.key_columns), join(heirs, ", then "))};
}

}  // namespace unskew
