#include "diagnose/key_origin.h"

#include <algorithm>
#include <array>
#include <map>
#include <ranges>

namespace unskew {
namespace {

using Kind = Expr::Kind;
using Definitions = std::map<int64_t, Expr>;

/// Each step of a plan can double an expression.
constexpr int kMaxExprNodes = 2'000;
constexpr size_t kMaxBranches = 64;

Expr substitute(const Expr& expr, const Definitions& definitions, int& budget) {
  if (--budget < 0) return {.text = "a very large expression"};
  if (const auto found = definitions.find(expr.id); expr.kind == Kind::column && found != definitions.end()) {
    return substitute(found->second, {}, budget);
  }
  Expr result{expr.kind, expr.text, expr.id};
  for (const Expr& arg : expr.args) result.args.push_back(substitute(arg, definitions, budget));
  return result;
}

bool provides_all(const Plan& plan, NodeId node, const std::vector<Expr>& exprs) {
  return std::ranges::all_of(columns_in(exprs), [&](const Expr& column) { return provides(plan, node, column); });
}

struct Tracer {
  const Plan& plan;
  const Plan* merge_source = nullptr;
  KeyOrigin origin;
  bool is_lost = false;

  void skip(std::string_view step) {
    if (!std::ranges::contains(origin.unreproduced_steps, step)) origin.unreproduced_steps.emplace_back(step);
  }

  static void redefine(ScanBranch& branch, const Definitions& definitions) {
    for (std::vector<Expr>* exprs : {&branch.keys, &branch.filters}) {
      for (Expr& expr : *exprs) {
        int budget = kMaxExprNodes;
        expr = substitute(expr, definitions, budget);
      }
    }
  }

  static Definitions aliases_in(const std::vector<Expr>& list) {
    Definitions definitions;
    for (const Expr& item : list) {
      if (item.kind == Kind::alias) definitions.emplace(item.id, item.args.front());
    }
    return definitions;
  }

  /// For a union's branch or a reused exchange, whose columns have ids of their own.
  void follow_by_position(const std::vector<Expr>& above, NodeId node, ScanBranch branch) {
    const std::vector<Expr> below = output_of(plan, node);
    Definitions definitions;
    for (const auto& [outer, inner] : std::views::zip(above, below)) definitions.emplace(outer.id, inner);
    is_lost |= above.empty() || above.size() != below.size();
    redefine(branch, definitions);
    follow(node, std::move(branch));
  }

  void arrive(NodeId node, ScanBranch branch) {
    const PlanNode& scan = plan[node];
    if (merge_source != nullptr && scan.as<SourceSpec>().system == SourceSystem::merge_source) {
      Tracer source{.plan = *merge_source, .origin = std::move(origin)};
      source.follow(0, std::move(branch));
      origin = std::move(source.origin);
      is_lost |= source.is_lost;
      return;
    }
    branch.scan = scan.scan.value_or(ScanMetadata());
    branch.table = scan.as<SourceSpec>().table;
    for (const Expr& filter : scan.as<SourceSpec>().partition_filters)
      branch.filters.append_range(conjuncts_of(filter));
    is_lost |= origin.branches.size() == kMaxBranches;
    origin.branches.push_back(std::move(branch));
  }

  void follow(NodeId node, ScanBranch branch) {
    const PlanNode& step = plan[node];
    // A column that a UDF, a window or an explode computes is named by nothing below.
    is_lost |= !provides_all(plan, node, branch.keys);
    if (is_lost) return;
    if (std::erase_if(branch.filters, [&](const Expr& filter) { return !provides_all(plan, node, {filter}); }) > 0)
      skip("a filter");
    const std::vector<NodeId> inputs = inputs_of(plan, node);
    if (inputs.empty() || step.kind == NodeKind::scan) return arrive(node, std::move(branch));
    if (step.role() == NodeRole::reuse)
      return follow_by_position(step.as<SourceSpec>().columns, inputs.front(), std::move(branch));
    if (step.kind == NodeKind::union_all) {
      for (const NodeId input : inputs) follow_by_position(output_of(plan, node), input, branch);
      return;
    }

    pass(step, branch);
    const auto source =
        std::ranges::find_if(inputs, [&](NodeId input) { return provides_all(plan, input, branch.keys); });
    follow(source == inputs.end() ? inputs.front() : *source, std::move(branch));
  }

  void pass(const PlanNode& step, ScanBranch& branch) {
    switch (step.kind) {
      case NodeKind::project: return redefine(branch, aliases_in(step.as<ProjectSpec>().columns));
      case NodeKind::filter: return branch.filters.append_range(conjuncts_of(step.as<FilterSpec>().condition));
      case NodeKind::shuffled_join:
      case NodeKind::broadcast_join: return skip("a join");
      case NodeKind::group_limit: return skip("a limit on each key's rows");
      case NodeKind::aggregate:
        origin.is_aggregated = true;
        if (!is_partial(step)) skip("an aggregation");
        return;
      case NodeKind::other:
      case NodeKind::unknown:
        if (step.role() != NodeRole::regroups && step.role() != NodeRole::adds_columns) skip(step.name);
        return;
      default: return;
    }
  }
};

}  // namespace

KeyOrigin trace_key(const Plan& plan, NodeId node, std::vector<Expr> keys, const Plan* merge_source) {
  Tracer tracer{plan, merge_source};
  tracer.is_lost = columns_in(keys).empty();
  tracer.follow(node, {.keys = std::move(keys)});
  if (tracer.is_lost) tracer.origin.branches.clear();
  return std::move(tracer.origin);
}

std::vector<Expr> output_of(const Plan& plan, NodeId node) {
  const PlanNode& step = plan[node];
  const NodeRole role = step.role();
  const bool is_source = step.kind == NodeKind::scan || role == NodeRole::reuse || role == NodeRole::cache;
  if (is_source || step.kind == NodeKind::project) {
    std::vector<Expr> columns = is_source ? step.as<SourceSpec>().columns : step.as<ProjectSpec>().columns;
    for (Expr& column : columns) {
      if (column.id < 0) return {};  // The list was cut short.
      column = {Kind::column, column.text, column.id};
    }
    return columns;
  }
  constexpr std::array kKeepColumns = {NodeKind::shuffle,   NodeKind::shuffle_reader, NodeKind::shuffle_source,
                                       NodeKind::broadcast, NodeKind::group_limit,    NodeKind::sort,
                                       NodeKind::filter,    NodeKind::union_all,      NodeKind::wrapper};
  const std::vector<NodeId> inputs = inputs_of(plan, node);
  const bool keeps_columns = std::ranges::contains(kKeepColumns, step.kind) || role == NodeRole::regroups;
  return keeps_columns && !inputs.empty() ? output_of(plan, inputs.front()) : std::vector<Expr>();
}

}  // namespace unskew
