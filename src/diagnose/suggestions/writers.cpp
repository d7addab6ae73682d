// The levers of Delta's and Iceberg's writers, whose shuffles no hint can reach.
#include <fmt/format.h>

#include "diagnose/site.h"
#include "diagnose/suggestions.h"

namespace unskew {

std::optional<Suggestion> suggest_for_writer(const StageView& view, const Finding& finding) {
  if (view.plan.plan == nullptr || !finding.site.input || !is_key_skew(finding.cause)) return std::nullopt;
  const LakeWriter writer = writer_of(*view.plan.plan);
  if (writer == LakeWriter::delta_merge && finding.site.op == Operator::write) {
    return Suggestion{.text =
                          "MERGE itself repartitions its rows by the table's partition columns. Without that, each "
                          "task writes its own rows, and so a partition gets more files",
                      .settings = {"spark.databricks.delta.merge.repartitionBeforeWrite.enabled=false"}};
  }
  if (writer == LakeWriter::delta_merge && finding.site.op == Operator::join) {
    return Suggestion{.text =
                          "this is MERGE's own join, so only its source can change. If that stages new rows under a "
                          "NULL key, as the recipe for slowly changing dimensions does, give each a key of its own "
                          "that matches nothing, such as -1 - id"};
  }
  if (writer != LakeWriter::iceberg || finding.site.op != Operator::write) return std::nullopt;
  Suggestion suggestion{.text =
                            "Iceberg itself asks for this shuffle, by the table's partitions, so a hint would only add "
                            "another. Let AQE split it or, at the price of more files, set the table's "
                            "write.distribution-mode to none"};
  for (const AqeObstacle& obstacle : finding.aqe) suggestion.settings.append_range(obstacle.settings);
  return suggestion;
}

}  // namespace unskew
