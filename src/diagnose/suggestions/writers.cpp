// The levers of the lakes' writers, whose shuffles no hint can reach.
#include "base/text.h"
#include "diagnose/site.h"
#include "diagnose/suggestions.h"

namespace unskew {
namespace {

/// MERGE joins last. Any join below that one is part of the user's source.
bool is_topmost_join(const Plan& plan, NodeId join) {
  for (NodeId id = plan[join].parent; id != kNoNode && plan[id].kind != NodeKind::subquery; id = plan[id].parent) {
    if (plan[id].kind == NodeKind::shuffled_join || plan[id].kind == NodeKind::broadcast_join) return false;
  }
  return true;
}

std::optional<Suggestion> for_merge(const StageView& view, const Site& site) {
  if (site.op == Operator::write) {
    return Suggestion{.text =
                          "MERGE itself repartitions its rows by the table's partition columns. Without that, each "
                          "task writes its own rows, and so a partition gets more files",
                      .settings = {"spark.databricks.delta.merge.repartitionBeforeWrite.enabled=false"}};
  }
  if (site.join == kNoNode || !is_topmost_join(*view.plan.plan, site.join)) return std::nullopt;
  return Suggestion{.text =
                        "this is MERGE's own join, so only its source can change. If that stages new rows under a "
                        "NULL key, as the recipe for slowly changing dimensions does, give each a key of its own "
                        "that matches nothing, such as -1 - id"};
}

Suggestion for_distribution(LakeWriter writer, const Finding& finding) {
  Suggestion suggestion{
      .text =
          writer == LakeWriter::iceberg
              ? "Iceberg itself asks for this shuffle, by the table's partitions, so a hint would only add another. "
                "Let AQE split it or, at the price of more files, set the table's write.distribution-mode to none"
              : "unless the job has a REBALANCE hint here, the table's connector asks for this shuffle, and a hint "
                "would only add another. Let AQE split it, or look for the connector's distribution setting"};
  for (const AqeObstacle& obstacle : finding.aqe) suggestion.settings.append_range(obstacle.settings);
  return suggestion;
}

/// Hudi works on RDDs, and describes its jobs as "Class:what it does".
std::optional<Suggestion> for_hudi(const Stage& stage) {
  if (stage.description.contains("BloomIndex")) {
    return Suggestion{.text =
                          "Hudi itself looks the keys up in its Bloom index. Lower hoodie.bloom.index.keys.per.bucket, "
                          "so that more tasks share a file's look-ups"};
  }
  if (!stage.description.contains("Doing partition and writing data") && !stage.call_site.contains(" at Hoodie"))
    return std::nullopt;
  return Suggestion{.text =
                        "Hudi itself deals these rows out, and gives each file group one task. For new rows, lower "
                        "hoodie.copyonwrite.insert.split.size and turn hoodie.copyonwrite.insert.auto.split off; for "
                        "a bulk_insert, set hoodie.bulkinsert.sort.mode to GLOBAL_SORT"};
}

}  // namespace

bool is_deltas_bookkeeping(const StageView& view, const Finding& finding) {
  const std::string key = join(finding.site.key_columns);
  return finding.site.op == Operator::aggregate && view.settings.extensions.contains("Delta") &&
         (key == "_row_id_" || key == "input_file_name()" || key == "filePath, deletionVectorId");
}

std::optional<Suggestion> suggest_for_writer(const StageView& view, const Finding& finding) {
  if (!is_key_skew(finding.cause)) return std::nullopt;
  if (is_deltas_bookkeeping(view, finding)) {
    return Suggestion{
        .text =
            "Delta itself groups the rows that it changes, by file or by row. Write the table with "
            "spark.sql.files.maxRecordsPerFile to even out its files; for a MERGE, keep one source row for each key"};
  }
  if (view.plan.plan == nullptr) return for_hudi(view.stage);
  if (!finding.site.input) return std::nullopt;
  const LakeWriter writer = writer_of(*view.plan.plan);
  // Before it merges, Iceberg looks for the files to rewrite with a semi join, in a subquery.
  const bool is_merges_join =
      finding.site.join != kNoNode && std::ranges::contains(*view.plan.plan, "MergeRows", &PlanNode::name);
  if (writer == LakeWriter::delta_merge || is_merges_join) return for_merge(view, finding.site);
  if (writer == LakeWriter::other || finding.site.op != Operator::write) return std::nullopt;
  return for_distribution(writer, finding);
}

}  // namespace unskew
