#include "diagnose/shuffled_sides.h"

#include <algorithm>

#include "diagnose/key_origin.h"
#include "diagnose/site.h"
#include "diagnose/sparks_columns.h"

namespace unskew {
namespace {

std::vector<std::string> users_columns(const Plan& plan, NodeId node) {
  std::vector<Expr> columns = columns_in(as_written(plan, output_of(plan, node)));
  std::erase_if(columns, [&](const Expr& column) { return is_sparks_column(plan, column); });
  return column_names_in(columns);
}

ShuffledSide describe_side(const StagePlan& plan, const Stage& stage, NodeId node, std::vector<Expr> keys,
                           const ShuffleInput* input) {
  ShuffledSide side{.keys = as_written(*plan.plan, keys),
                    .columns = users_columns(*plan.plan, node),
                    .tables = tables_below(*plan.plan, node),
                    .origin = trace_key(*plan.plan, node, std::move(keys), plan.merge_source)};
  if (input == nullptr) return side;
  side.shuffle = input->spec;
  side.keeps_partition_numbers = input->keeps_partition_numbers;
  for (const Task* task : stage.successful_tasks()) {
    side.tasks.push_back({task->partition, task->total_of(input->records_read), task->total_of(input->bytes_read)});
  }
  if (input->producer == nullptr) return side;
  const std::vector<const Task*> maps = input->producer->successful_tasks();
  // Before any filter, since that is what a task would read under a broadcast.
  for (const Task* task : maps)
    side.map_task_rows.push_back(std::max(task->metrics.input_records, task->metrics.shuffle_write_records));
  side.rows = total_of(maps, &TaskMetrics::shuffle_write_records);
  side.bytes = total_of(maps, &TaskMetrics::shuffle_write_bytes);
  side.scanned_rows =
      rows_into(*plan.plan, skip_wrappers(*plan.plan, plan[input->node].children.front()), *input->producer);
  return side;
}

}  // namespace

std::vector<ShuffledSide> describe_inputs(const StagePlan& plan, const Stage& stage, const Site& site) {
  if (site.join == kNoNode) {
    const ShuffleInput* input = site.input ? &plan.inputs[*site.input] : nullptr;
    if (input == nullptr || input->spec.keys.empty()) return {};
    return {describe_side(plan, stage, input->node, input->spec.keys, input)};
  }

  const auto& join = plan[site.join].as<JoinSpec>();
  const std::vector<NodeId> children = inputs_of(*plan.plan, site.join);
  if (children.size() != 2 || join.left_keys.empty() || join.left_keys.size() != join.right_keys.size()) return {};
  std::vector<ShuffledSide> sides;
  for (const Side side : {Side::left, Side::right}) {
    const auto input = std::ranges::find_if(plan.inputs, [&](const ShuffleInput& candidate) {
      return consumer_of(plan, candidate) == site.join && side_of(*plan.plan, site.join, candidate.node) == side &&
             candidate.spec.keys.size() == join.keys(side).size();
    });
    sides.push_back(describe_side(plan, stage, children[sides.size()], join.keys(side),
                                  input == plan.inputs.end() ? nullptr : &*input));
    sides.back().side = side;
  }
  return sides;
}

}  // namespace unskew
