#include "diagnose/site.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/text.h"
#include "diagnose/sparks_columns.h"
#include "diagnose/spread.h"
#include "spark/summary.h"

namespace unskew {
namespace {

/// `Scan parquet spark_catalog.shop.orders` names its table; a scan of a path is named after the last folder.
std::string table_name(const PlanNode& scan) {
  std::string_view name = scan.as<SourceSpec>().table;
  consume_prefix(name, "spark_catalog.");
  if (name.empty()) name = scan.as<SourceSpec>().jdbc_table;
  if (!name.empty() || !scan.scan) return std::string(name);
  std::string path = first_path(*scan.scan);
  // A partition's folder is no name, and may hold a key's value.
  path.erase(std::min(path.size(), path.contains('=') ? path.rfind('/', path.find('=')) : path.size()));
  return path.substr(path.rfind('/') + 1);
}

bool writes_partitions(const StagePlan& plan) {
  // The command sits above the fragment when AQE plans only the query below it.
  if (plan[plan.nodes.front()].kind == NodeKind::shuffle) return false;
  return std::ranges::any_of(*plan.plan, [](const PlanNode& node) {
    return node.kind == NodeKind::write && node.as<WriteSpec>().is_partitioned;
  });
}

bool is_writers_own(const StagePlan& plan, const ShuffleInput& input) {
  if (plan.nodes.front() != 0) return false;
  const LakeWriter writer = writer_of(*plan.plan);
  if (writer == LakeWriter::delta_merge) return input.spec.origin == ShuffleOrigin::repartition;
  return writer != LakeWriter::other && input.spec.origin == ShuffleOrigin::rebalance;
}

/// Whether the planner added the shuffle, and an operator that is not known may be what needs it.
bool feeds_unknown_node(const StagePlan& plan, const ShuffleInput& input) {
  return input.spec.origin == ShuffleOrigin::planner &&
         std::ranges::any_of(nodes_above(plan, input.node),
                             [&](NodeId id) { return plan[id].kind == NodeKind::unknown; });
}

Operator operator_of(const StagePlan& plan, const ShuffleInput& input, NodeId consumer) {
  if (consumer != kNoNode) return plan[consumer].kind == NodeKind::window ? Operator::window : Operator::aggregate;
  if (input.spec.origin == ShuffleOrigin::planner && input.spec.partitioning == Partitioning::range)
    return Operator::sort;
  if (input.spec.partitioning == Partitioning::single || feeds_unknown_node(plan, input)) return Operator::other;
  return writes_partitions(plan) || is_writers_own(plan, input) ? Operator::write : Operator::repartition;
}

Site site_of_input(const StagePlan& plan, size_t index) {
  const ShuffleInput& input = plan.inputs[index];
  const NodeId consumer = consumer_of(plan, input);
  Site site;
  if (consumer != kNoNode && plan[consumer].kind == NodeKind::shuffled_join) {
    site = site_of_join(plan, consumer, side_of(*plan.plan, consumer, input.node));
  } else if (const NodeId join = late_broadcast_of(plan, input); consumer == kNoNode && join != kNoNode) {
    site = {.op = Operator::join,
            .join_type = plan[join].as<JoinSpec>().type,
            .side = side_of(*plan.plan, join, input.node)};
  } else {
    site.op = operator_of(plan, input, consumer);
  }
  // The shuffle's keys, which may be fewer than the operator's if an earlier repartition serves it.
  if (!input.spec.keys.empty()) site.key_columns = names_as_written(*plan.plan, input.spec.keys);
  site.tables = tables_below(*plan.plan, input.node);
  site.input = index;
  return site;
}

}  // namespace

NodeId late_broadcast_of(const StagePlan& plan, const ShuffleInput& input) {
  const auto passes_rows_on = [](const PlanNode& node) {
    return node.kind == NodeKind::wrapper || node.kind == NodeKind::shuffle_reader ||
           node.kind == NodeKind::broadcast || node.role() == NodeRole::pieces;
  };
  NodeId id = plan[input.node].parent;
  while (id != kNoNode && passes_rows_on(plan[id])) id = plan[id].parent;
  const bool is_late = id != kNoNode && plan[id].kind == NodeKind::broadcast_join &&
                       input.spec.origin == ShuffleOrigin::planner && input.spec.partitioning == Partitioning::hash;
  return is_late ? id : kNoNode;
}

NodeId consumer_of(const StagePlan& plan, const ShuffleInput& input) {
  for (const NodeId id : nodes_above(plan, input.node)) {
    const NodeKind kind = plan[id].kind;
    if (kind == NodeKind::shuffled_join || kind == NodeKind::window) return id;
    // An aggregate with a distinct function has a "partial" half after the shuffle too, which merges.
    if (kind == NodeKind::aggregate && (!is_partial(plan[id]) || input.spec.origin == ShuffleOrigin::planner)) {
      return input.spec.partitioning == Partitioning::range ? kNoNode : id;
    }
  }
  return kNoNode;
}

Site site_of_excess(const StagePlan& plan, std::span<const int64_t> excess) {
  if (plan.inputs.empty()) return site_of_stage(plan);
  const size_t heaviest = std::ranges::max_element(excess) - excess.begin();
  if (excess[heaviest] <= 0 && plan.inputs.size() > 1) return site_of_stage(plan);
  Site site = site_of_input(plan, heaviest);
  const NodeId consumer = consumer_of(plan, plan.inputs[heaviest]);
  for (size_t other = 0; other < excess.size(); ++other) {
    const bool is_other_side =
        site.join != kNoNode && other != heaviest && consumer_of(plan, plan.inputs[other]) == consumer;
    if (is_other_side && ratio(excess[other], excess[heaviest]) >= 0.25) {
      site.side = Side::both;
      site.tables = tables_below(*plan.plan, consumer);
    }
  }
  return site;
}

std::vector<int64_t> excess_by_input(const StageView& view, const Task& task,
                                     std::vector<MetricId> ShuffleInput::* metric) {
  std::vector<int64_t> excess;
  for (const ShuffleInput& input : view.plan.inputs) {
    std::vector<int64_t> others;
    for (const Task* other : view.tasks) {
      if (other != &task) others.push_back(other->total_of(input.*metric));
    }
    excess.push_back(task.total_of(input.*metric) - median_of(std::move(others)));
  }
  return excess;
}

Site site_of_join(const StagePlan& plan, NodeId join, std::optional<Side> side) {
  const auto& spec = plan[join].as<JoinSpec>();
  return {.op = Operator::join,
          .join_type = spec.type,
          .key_columns = names_as_written(*plan.plan, spec.keys(side.value_or(Side::left))),
          .side = side,
          .tables = tables_below(*plan.plan, join),
          .join = join};
}

Site site_of_stage(const StagePlan& plan) {
  if (plan.plan == nullptr) return {};
  if (plan.inputs.empty() || plan.inputs.front().is_local) {
    return {.op = plan.nodes_of(NodeKind::scan).empty() ? Operator::other : Operator::scan,
            .tables = tables_below(*plan.plan, plan.nodes.front())};
  }
  Site site = site_of_input(plan, 0);
  if (site.join != kNoNode) site.tables = tables_below(*plan.plan, site.join);
  site.side.reset();
  site.input.reset();
  return site;
}

LakeWriter writer_of(const Plan& plan) {
  if (std::ranges::any_of(plan, is_part_of_merge)) return LakeWriter::delta_merge;
  const PlanNode& root = plan[skip_wrappers(plan, 0)];
  if (root.as<WriteSpec>().is_iceberg) return LakeWriter::iceberg;
  return root.as<WriteSpec>().is_connector ? LakeWriter::connector : LakeWriter::other;
}

std::vector<NodeId> heirs_of(const StagePlan& plan, NodeId join) {
  const size_t key_count = plan[join].as<JoinSpec>().left_keys.size();
  std::vector<NodeId> heirs;
  for (const NodeId id : nodes_above(plan, join)) {
    const PlanNode& node = plan[id];
    const bool ends_the_key = node.kind == NodeKind::aggregate && !is_partial(node);
    if (node.kind == NodeKind::shuffled_join || (ends_the_key && !node.as<AggregateSpec>().merges_partial_results()) ||
        (node.kind == NodeKind::window && node.as<WindowSpec>().keys.size() <= key_count))
      heirs.push_back(id);
    if (ends_the_key || node.kind == NodeKind::group_limit) break;
  }
  return heirs;
}

std::vector<std::string> tables_below(const Plan& plan, NodeId node) {
  std::vector<std::string> tables;
  std::set<std::string> listed = {""};
  for (std::vector<NodeId> pending = {node}; !pending.empty();) {
    const NodeId id = pending.back();
    pending.pop_back();
    if (plan[id].kind == NodeKind::scan) {
      std::string name = table_name(plan[id]);
      if (listed.insert(name).second) tables.push_back(std::move(name));
      continue;
    }
    std::vector<NodeId> inputs = inputs_of(plan, id);
    if (plan[id].kind == NodeKind::broadcast_join && inputs.size() == 2) {
      if (const auto built = plan[id].as<JoinSpec>().build_side)
        inputs.erase(inputs.begin() + (*built == Side::left ? 0 : 1));
    }
    pending.append_range(inputs | std::views::reverse);
  }
  return tables;
}

}  // namespace unskew
