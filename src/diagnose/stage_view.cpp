#include "diagnose/stage_view.h"

#include <algorithm>
#include <map>
#include <optional>

#include "spark/aqe.h"

namespace unskew {

bool StageView::reads_shuffle() const {
  if (total_of(tasks, &TaskMetrics::shuffle_read_bytes) == 0) return false;
  return plan.plan == nullptr || !std::ranges::all_of(plan.inputs, &ShuffleInput::is_local);
}

/// PySpark joins by a union and a grouping, so only the call that wrote the shuffle tells.
bool StageView::joins_rdds() const {
  const auto is_join = [](const Stage* producer) {
    return producer->call_site.starts_with("join at ") || producer->call_site.contains("OuterJoin at ");
  };
  return !stage.query && (stage.cogroups || (producers.size() == 1 && is_join(producers.front())));
}

bool StageView::joins_buckets() const {
  const auto is_bucketed = [&](NodeId scan) { return plan[scan].as<SourceSpec>().is_bucketed; };
  return !plan.nodes_of(NodeKind::shuffled_join).empty() &&
         std::ranges::any_of(plan.nodes_of(NodeKind::scan), is_bucketed);
}

bool StageView::was_split_by_aqe() const {
  return std::ranges::any_of(plan.inputs, [](const ShuffleInput& input) { return input.skewed_partitions > 0; });
}

bool StageView::slides_frames() const {
  return std::ranges::any_of(plan.nodes_of(NodeKind::window), [&](NodeId window) {
    return std::ranges::any_of(plan[window].as<WindowSpec>().functions, &WindowFunction::slides);
  });
}

int64_t StageView::largest_pack_bytes() const {
  if (std::ranges::none_of(plan.inputs, &ShuffleInput::is_coalesced)) return 0;
  const int64_t total_bytes = total_of(tasks, &TaskMetrics::shuffle_read_bytes);
  // A pack that is below the minimum size is merged into its neighbour.
  return coalescing_target_bytes(settings, total_bytes, stage.cores) + settings.min_partition_bytes;
}

std::vector<std::vector<const Task*>> comparable_tasks(const Stage& stage, const StagePlan& plan) {
  if (plan.nodes_of(NodeKind::union_all).empty()) return {stage.successful_tasks()};

  std::map<MetricId, size_t> source_of;
  size_t sources = 0;
  const auto add_source = [&](const std::vector<MetricId>& metrics) {
    for (const MetricId metric : metrics) source_of.emplace(metric, sources);
    ++sources;
  };
  const std::vector<NodeId> scans = plan.nodes_of(NodeKind::scan);
  for (const NodeId scan : scans) add_source(plan[scan].metric_ids(MetricKind::output_rows));
  for (const ShuffleInput& input : plan.inputs) add_source(input.records_read);

  std::map<size_t, std::vector<const Task*>> by_first_source;
  for (const Task* task : stage.successful_tasks()) {
    size_t first = sources;
    for (const auto& [metric, value] : task->updates) {
      if (const auto source = source_of.find(metric); source != source_of.end() && value > 0)
        first = std::min(first, source->second);
    }
    by_first_source[first].push_back(task);
  }
  std::vector<std::vector<const Task*>> branches;
  std::vector<const Task*> lone_scans;
  std::optional<size_t> widest_scan;
  for (auto& [source, tasks] : by_first_source) {
    const bool is_scan = source < scans.size();
    if (is_scan && tasks.size() == 1) {
      lone_scans.push_back(tasks.front());
      continue;
    }
    if (is_scan && (!widest_scan || tasks.size() > branches[*widest_scan].size())) widest_scan = branches.size();
    branches.push_back(std::move(tasks));
  }
  (widest_scan ? branches[*widest_scan] : branches.emplace_back()).append_range(lone_scans);
  return branches;
}

}  // namespace unskew
