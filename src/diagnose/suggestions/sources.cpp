// The levers of sources whose tasks are not splits of plain files.
#include <fmt/format.h>

#include "diagnose/suggestions.h"

namespace unskew {
namespace {

/// The log does not name the partitionColumn.
Suggestion read_by_quantiles(const std::string& table, int64_t tasks) {
  constexpr std::string_view kCode =
      R"py(column = "YOUR_PARTITION_COLUMN"  # A number.
values = spark.read.jdbc(url, f"(SELECT {{column}} FROM {0}) t", properties=properties).toDF("v")
bounds = sorted(set(values.approxQuantile("v", [i / {1} for i in range(1, {1})], 0.001)))
predicates = [f"{{column}} < {{bounds[0]}} OR {{column}} IS NULL", f"{{column}} >= {{bounds[-1]}}"]
predicates += [f"{{column}} >= {{low}} AND {{column}} < {{high}}" for low, high in zip(bounds, bounds[1:])]
df = spark.read.jdbc(url, "{0}", predicates=predicates, properties=properties))py";
  return {.text =
              "Spark cuts the partitionColumn into equal strides, and its values are not even. A repartition after "
              "the read would not help: give each task a range between two of the column's quantiles",
          .code = fmt::format(kCode, table.empty() ? "YOUR_TABLE" : table, tasks)};
}

Suggestion write_smaller_files(const StageView& view) {
  const int64_t rows = total_of(view.tasks, &TaskMetrics::input_records) / std::ssize(view.tasks);
  return {.text = fmt::format("the Delta table's own files differ in their rows, and OPTIMIZE splits no large one. "
                              "Write the table with spark.sql.files.maxRecordsPerFile={}; or lower "
                              "spark.sql.files.maxPartitionBytes, which parts a file between its row groups",
                              rows + 1)};
}

}  // namespace

std::optional<Suggestion> suggest_for_source(const StageView& view, const Finding& finding) {
  const std::vector<NodeId> scans = view.plan.nodes_of(NodeKind::scan);
  if (finding.cause != Cause::uneven_input) return std::nullopt;
  if (view.joins_buckets()) {
    return Suggestion{.text =
                          "the join reads each bucket of a bucketed table in one task, and a hot key fills one bucket. "
                          "Without bucketed reads Spark parts that bucket's large files and shuffles the table, and "
                          "AQE can then split the key",
                      .settings = {"spark.sql.sources.bucketing.enabled=false"}};
  }
  if (scans.size() != 1) return std::nullopt;
  const auto& source = view.plan[scans.front()].as<SourceSpec>();
  switch (source.system) {
    case SourceSystem::jdbc: return read_by_quantiles(source.jdbc_table, view.stage.task_count);
    case SourceSystem::kafka:
      return Suggestion{.text =
                            "each Kafka partition is one task. Set the reader's minPartitions to several times their "
                            "number, and Spark cuts the large ones"};
    case SourceSystem::delta: return write_smaller_files(view);
    case SourceSystem::merge_source:
      return Suggestion{.text =
                            "it reads MERGE's source, whose own query left its partitions uneven, as a UNION ALL of "
                            "unlike parts does. A REBALANCE hint in that query evens them out"};
    case SourceSystem::other: break;
  }
  return std::nullopt;
}

}  // namespace unskew
