// Exchanges and subqueries cut a plan into fragments, and a stage runs one of them. The stage's tasks tell which by
// the metrics that they update, and so do the shuffles that it reads, even if none of its tasks has ended.
#include "diagnose/stage_plan.h"

#include <algorithm>
#include <ranges>
#include <set>

namespace unskew {
namespace {

bool starts_fragment(NodeKind kind) {
  return kind == NodeKind::shuffle || kind == NodeKind::broadcast || kind == NodeKind::subquery;
}

/// For each node, the root of its fragment. A shuffle belongs to the fragment that writes it.
std::vector<NodeId> fragment_roots(const Plan& plan) {
  std::vector<NodeId> roots(plan.size(), 0);
  for (NodeId id = 1; id < std::ssize(plan); ++id)
    roots[id] = starts_fragment(plan[id].kind) ? id : roots[plan[id].parent];
  return roots;
}

std::set<MetricId> updated_metrics(const Stage& stage) {
  std::set<MetricId> ids;
  for (const Task& task : stage.tasks) {
    for (const MetricUpdate& update : task.updates) ids.insert(update.id);
  }
  return ids;
}

bool is_write_metric(const PlanMetric& metric) {
  return metric.kind == MetricKind::records_written || metric.kind == MetricKind::output_rows;
}

struct Producer {
  const Stage* stage;
  std::set<MetricId> metrics;
};

const Stage* producer_of(const PlanNode& shuffle, const std::vector<Producer>& producers) {
  for (const Producer& producer : producers) {
    for (const PlanMetric& metric : shuffle.metrics) {
      if (is_write_metric(metric) && producer.metrics.contains(metric.id)) return producer.stage;
    }
  }
  return nullptr;
}

struct Fragment {
  const Plan* plan = nullptr;
  NodeId root = kNoNode;
  int votes = 0;
};

/// A reused exchange repeats its subtree with the same metrics, so a single metric decides nothing.
Fragment best_fragment(const Plan& plan, const std::set<MetricId>& updated, const std::vector<Producer>& producers) {
  const std::vector<NodeId> roots = fragment_roots(plan);
  std::vector<int> votes(plan.size(), 0);
  for (NodeId id = 0; id < std::ssize(plan); ++id) {
    const PlanNode& node = plan[id];
    if (node.kind == NodeKind::wrapper) continue;
    const bool is_shuffle = node.kind == NodeKind::shuffle && node.parent != kNoNode;
    for (const PlanMetric& metric : node.metrics) {
      if (updated.contains(metric.id)) ++votes[is_shuffle && !is_write_metric(metric) ? roots[node.parent] : roots[id]];
    }
    if (is_shuffle && producer_of(node, producers) != nullptr) ++votes[roots[node.parent]];
  }
  const auto best = std::ranges::max_element(votes);
  return {&plan, static_cast<NodeId>(best - votes.begin()), *best};
}

std::vector<int64_t> driver_values(const Query& query, const PlanNode& node, MetricKind kind) {
  for (const MetricId id : node.metric_ids(kind)) {
    if (const auto found = query.driver_metrics.find(id); found != query.driver_metrics.end()) return found->second;
  }
  return {};
}

void describe_reader(const Query& query, const PlanNode& reader, ShuffleInput& input) {
  input.keeps_partition_numbers = false;
  input.is_local = reader.text.ends_with("local");
  input.is_coalesced = reader.text.contains("coalesced");
  input.task_bytes = driver_values(query, reader, MetricKind::partition_sizes);
  for (const int64_t count : driver_values(query, reader, MetricKind::skewed_splits)) input.skewed_splits = count;
  if (reader.text.contains("skewed")) input.skewed_partitions = 1;  // Spark 3.0 gives no count.
  for (const int64_t count : driver_values(query, reader, MetricKind::skewed_partitions))
    input.skewed_partitions = count;
}

ShuffleInput describe_input(const Query& query, const Plan& plan, NodeId shuffle) {
  ShuffleInput input{.node = shuffle,
                     .spec = parse_shuffle(plan[shuffle].text),
                     .records_read = plan[shuffle].metric_ids(MetricKind::records_read),
                     .bytes_read = plan[shuffle].metric_ids(MetricKind::bytes_read)};
  for (NodeId id = plan[shuffle].parent; id != kNoNode; id = plan[id].parent) {
    const PlanNode& node = plan[id];
    if (node.kind == NodeKind::shuffle_reader) {
      describe_reader(query, node, input);
    } else if (node.kind == NodeKind::shuffle_source) {
      input.records_read = node.metric_ids(MetricKind::output_rows);
      input.bytes_read = node.metric_ids(MetricKind::bytes_read);
    } else if (node.kind != NodeKind::wrapper) {
      break;
    }
  }
  return input;
}

/// Photon broadcasts through a single-partition shuffle, which some tasks read on behalf of the others.
bool is_broadcast_in_disguise(const StagePlan& located, NodeId shuffle) {
  NodeId id = located[shuffle].parent;
  while (id != kNoNode && (located[id].kind == NodeKind::wrapper || located[id].kind == NodeKind::shuffle_source)) {
    id = located[id].parent;
  }
  return id != kNoNode && located[id].kind == NodeKind::broadcast_join &&
         parse_join(located[id].text).build_side == side_of(*located.plan, id, shuffle);
}

}  // namespace

Lineage::Lineage(const Application& app) {
  for (const Stage& stage : app.stages) {
    const Stage*& writer = writer_of_rdd_[stage.output_rdd];
    if (writer == nullptr || stage.tasks.size() > writer->tasks.size()) writer = &stage;
  }
}

std::vector<const Stage*> Lineage::producers_of(const Stage& stage) const {
  std::vector<const Stage*> producers;
  for (const int64_t rdd : stage.input_rdds) {
    if (const auto found = writer_of_rdd_.find(rdd); found != writer_of_rdd_.end()) producers.push_back(found->second);
  }
  return producers;
}

std::vector<NodeId> StagePlan::nodes_of(NodeKind kind) const {
  return nodes | std::views::filter([&](NodeId node) { return (*plan)[node].kind == kind; }) |
         std::ranges::to<std::vector>();
}

bool StagePlan::runs(NodeId node) const { return std::ranges::binary_search(nodes, node); }

StagePlan locate_stage(const Application& app, const Lineage& lineage, const Stage& stage) {
  const Query* query = app.query_of(stage);
  if (query == nullptr) return {};
  std::vector<Producer> producers;
  for (const Stage* producer : lineage.producers_of(stage)) producers.push_back({producer, updated_metrics(*producer)});
  const std::set<MetricId> updated = updated_metrics(stage);

  Fragment best;
  for (const Plan& plan : query->plans | std::views::reverse) {
    if (const Fragment fragment = best_fragment(plan, updated, producers); fragment.votes > best.votes) best = fragment;
  }
  if (best.plan == nullptr) return {};

  StagePlan located{.plan = best.plan};
  const std::vector<NodeId> roots = fragment_roots(*best.plan);
  for (NodeId id = 0; id < std::ssize(roots); ++id) {
    const PlanNode& node = located[id];
    if (roots[id] == best.root) {
      located.nodes.push_back(id);
    } else if (node.kind == NodeKind::shuffle && node.parent != kNoNode && roots[node.parent] == best.root &&
               !is_broadcast_in_disguise(located, id)) {
      located.inputs.push_back(describe_input(*query, *best.plan, id));
      located.inputs.back().producer = producer_of(node, producers);
    }
  }
  return located;
}

int64_t stage_total(const Stage& stage, const PlanNode& node, MetricKind kind) {
  const std::vector<MetricId> ids = node.metric_ids(kind);
  int64_t total = 0;
  for (const Task* task : stage.successful_tasks()) total += task->total_of(ids);
  return total;
}

int64_t rows_into(const Plan& plan, NodeId node, const Stage& stage) {
  while (plan[node].children.size() == 1) {
    node = plan[node].children.front();
    if (plan[node].kind == NodeKind::shuffle) return stage_total(stage, plan[node], MetricKind::records_read);
    if (const int64_t rows = stage_total(stage, plan[node], MetricKind::output_rows); rows > 0) return rows;
  }
  return 0;
}

Side side_of(const Plan& plan, NodeId ancestor, NodeId node) {
  // In pre-order, everything below the first child precedes the second.
  const std::vector<NodeId>& children = plan[ancestor].children;
  return children.size() > 1 && node >= children[1] ? Side::right : Side::left;
}

}  // namespace unskew
