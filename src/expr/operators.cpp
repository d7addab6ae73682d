#include "expr/operators.h"

#include <array>
#include <utility>

#include "base/text.h"
#include "expr/brackets.h"
#include "expr/parse.h"

namespace unskew {

JoinSpec parse_join(std::string_view text) {
  JoinSpec join;
  int key_lists = 0;
  for (std::string_view argument : split_list(text.substr(text.find(' ') + 1))) {
    if (key_lists < 2 && consume_prefix(argument, "[") && consume_suffix(argument, "]")) {
      (key_lists++ == 0 ? join.left_keys : join.right_keys) = parse_expr_list(argument);
    } else if (const auto type = parse_join_type(argument)) {
      join.type = *type;
    } else if (argument.ends_with("BuildLeft") || argument.ends_with("BuildRight")) {
      join.build_side = argument.ends_with("BuildLeft") ? Side::left : Side::right;
    } else if (argument.contains('#')) {
      join.further_predicate = parse_expr(argument);
    }
  }
  return join;
}

ShuffleSpec parse_shuffle(std::string_view text) {
  constexpr auto kPartitionings = std::to_array<std::pair<std::string_view, Partitioning>>({
      {"hashpartitioning(", Partitioning::hash},
      {"rangepartitioning(", Partitioning::range},
      {"RoundRobinPartitioning(", Partitioning::round_robin},
      {"roundrobinpartitioning(", Partitioning::round_robin},
  });
  ShuffleSpec shuffle{.has_named_count = text.contains("REPARTITION_BY_NUM")};
  if (std::string_view id = text.substr(text.rfind('[') + 1); consume_prefix(id, "plan_id=") && consume_suffix(id, "]"))
    shuffle.plan_id = parse_number<int64_t>(id);
  constexpr std::string_view kRebalance = "REBALANCE_PARTITIONS_BY_COL, ";
  if (const size_t at = text.find(kRebalance); at != kNowhere) {
    const std::string_view rest = text.substr(at + kRebalance.size());
    shuffle.advisory_bytes = parse_number<int64_t>(rest.substr(0, rest.find(',')));
  }
  if (text.contains(", REPARTITION") || text.contains(" REPARTITION_")) shuffle.origin = ShuffleOrigin::repartition;
  if (text.contains(" REBALANCE_")) shuffle.origin = ShuffleOrigin::rebalance;
  for (const auto& [opening, partitioning] : kPartitionings) {
    std::vector<Expr> arguments = parse_expr_list(bracketed_after(text, opening));
    // RAPIDS names its hash after the count.
    if (!arguments.empty() && arguments.back().text.ends_with("Mode")) arguments.pop_back();
    if (arguments.empty()) continue;
    shuffle.partitioning = partitioning;
    shuffle.partitions = parse_number<uint32_t>(arguments.back().text).value_or(0);
    arguments.pop_back();
    shuffle.keys = std::move(arguments);
    return shuffle;
  }
  if (text.contains("SinglePartition") || text.contains("singlepartitioning$")) {
    shuffle.partitioning = Partitioning::single;
    shuffle.partitions = 1;
  }
  return shuffle;
}

}  // namespace unskew
