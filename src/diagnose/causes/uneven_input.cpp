// A source hands one task far more than the others: an unsplittable file, or a lopsided partition of a table or cache.
#include <fmt/format.h>

#include "diagnose/causes.h"
#include "diagnose/site.h"
#include "diagnose/spread.h"
#include "diagnose/time_lost.h"

namespace unskew {
namespace {

bool reads_cache(const StagePlan& plan) {
  return plan.nodes_of(NodeKind::scan).empty() &&
         std::ranges::any_of(plan.nodes, [&](NodeId id) { return plan[id].role() == NodeRole::cache; });
}

/// A cache's input records are its batches. Sources without input metrics, such as a parallelized collection, still
/// count their rows in the plan.
Load rows_from_source(const StageView& view) {
  if (total_of(view.tasks, &TaskMetrics::input_records) > 0 && !reads_cache(view.plan))
    return load_of(&TaskMetrics::input_records);
  std::vector<MetricId> ids;
  for (const NodeId id : view.plan.nodes) {
    const PlanNode& node = view.plan[id];
    if (node.kind == NodeKind::scan || node.role() == NodeRole::cache)
      ids.append_range(node.metric_ids(MetricKind::output_rows));
  }
  for (const ShuffleInput& input : view.plan.inputs) ids.append_range(input.records_read);
  return load_of(std::move(ids));
}

Finding blame_source(const StageView& view, std::span<const Task* const> slow, std::string evidence,
                     std::string advice) {
  Finding finding = waiting_for(view, slow, Cause::uneven_input);
  finding.site = site_of_stage(view.plan);
  finding.evidence = std::move(evidence);
  finding.advice = reads_cache(view.plan)
                       ? "it reads a cache, which has the uneven partitions of the query that filled it. Cure "
                         "that query, or repartition after the cache"
                       : std::move(advice);
  return finding;
}

}  // namespace

std::optional<Finding> find_uneven_input(const StageView& view) {
  constexpr auto kSplitIt =
      "no shuffle key is to blame: look for a file that cannot be split (gzip, multi-line text, one row group) or a "
      "lopsided source partition, and split it or repartition after the read";
  if (view.reads_shuffle() && !view.joins_buckets()) return std::nullopt;
  const Load row_load = rows_from_source(view);
  const Load byte_load = load_of(&TaskMetrics::input_bytes);
  const Spread rows = measure_spread(view.tasks, row_load);
  const Spread bytes = measure_spread(view.tasks, byte_load);

  // Splits differ in size all the time. It is a finding only if the large one was slower for it.
  if (rows.stands_out(kMinExcessRows) && slowdown(view, *rows.heaviest) >= 2) {
    return blame_source(view, heavy_tasks(view.tasks, row_load), describe_rows(rows, "read"), kSplitIt);
  }
  if (rows.max >= kMinExcessRows && 2 * rows.busy_tasks <= std::ssize(view.tasks) &&
      slowdown(view, *rows.heaviest) >= 2) {
    std::vector<const Task*> busy = view.tasks;
    std::erase_if(busy, [&](const Task* task) { return row_load(*task) == 0; });
    return blame_source(
        view, busy,
        fmt::format("{} read all {} rows, and the other {} read none", counted(rows.busy_tasks, "task"),
                    format_count(rows.total), format_exact(std::ssize(view.tasks) - rows.busy_tasks)),
        "no shuffle key is to blame: the source has fewer row groups or filled partitions than tasks; write it in "
        "smaller pieces, or repartition after the read");
  }
  // Caches and read-ahead make the bytes a weaker sign.
  if (!reads_cache(view.plan) && bytes.stands_out(kMinExcessBytes) && slowdown(view, *bytes.heaviest) >= kSkewRatio) {
    return blame_source(view, heavy_tasks(view.tasks, byte_load), describe_bytes(bytes, "read"), kSplitIt);
  }
  return std::nullopt;
}

}  // namespace unskew
