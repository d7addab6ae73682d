#include "model/node_spec.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/text.h"
#include "expr/brackets.h"
#include "expr/parse.h"
#include "expr/to_sql.h"
#include "model/plan.h"

namespace unskew {
namespace {

/// RAPIDS prints `gpuisnotnull(k#1)`, and may end in an id for its debugging tools.
std::string without_gpu_marks(std::string text) {
  text.erase(std::min(text.find(", [loreId="), text.size()));
  constexpr std::string_view kPrefix = "gpu";
  for (size_t at = text.find(kPrefix); at != kNowhere; at = text.find(kPrefix, at + 1)) {
    const size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz", at);
    const bool starts_a_word = at == 0 || std::isalnum(static_cast<unsigned char>(text[at - 1])) == 0;
    if (starts_a_word && end != kNowhere && text[end] == '(') text.erase(at, kPrefix.size());
  }
  return text;
}

/// What follows the name. Where Comet lists a node's output first, that is left out.
std::string_view arguments_in(std::string_view text, Engine engine) {
  text.remove_prefix(text.find(' ') + 1);
  const size_t comma = engine == Engine::comet && text.starts_with('[') ? find_outside_brackets(text, ", ") : kNowhere;
  return comma == kNowhere ? text : text.substr(comma + 2);
}

std::vector<Expr> first_list_in(std::string_view text) { return parse_expr_list(bracketed_after(text, "[")); }

/// A plan adds its own arguments after the user's.
std::optional<Call> parse_planned_call(std::string_view text) {
  Expr expr = parse_expr(replace_all(text, "(distinct ", "("));
  if (expr.kind != Expr::Kind::call) return std::nullopt;
  const bool is_rank = expr.text.ends_with("rank") || expr.text == "row_number";
  if (is_rank || expr.text.starts_with("collect_") || expr.text == "percentile") {
    expr.args.resize(
        std::min<size_t>(expr.args.size(), is_rank ? 0 : 1 + static_cast<size_t>(expr.text == "percentile")));
  }
  Call call{
      .function = to_lower(expr.text), .is_distinct = text.contains("(distinct "), .sql = to_sql(expr).value_or("")};
  call.name = call.sql;
  for (const Expr& argument : expr.args) call.arguments.push_back(to_sql(argument).value_or(""));
  return call.sql.empty() ? std::nullopt : std::optional(std::move(call));
}

/// Comet prints `[Final], [keys], [functions]`, without the lists that are empty.
std::string_view comet_functions(std::string_view text) {
  const std::vector<std::string_view> lists = split_list(arguments_in(text, Engine::comet));
  return lists.size() > 1 && !lists.front().contains('#') ? bracketed_after(lists.back(), "[") : "";
}

AggregateSpec parse_aggregate(std::string_view text, Engine engine) {
  AggregateSpec spec{.is_partial = text.contains("partial_"),
                     .is_grouped_function = engine != Engine::comet && !text.contains("functions=[")};
  // RAPIDS has functions and arguments of its own.
  if (engine == Engine::rapids) return spec;
  std::vector<Call> calls;
  for (const std::string_view function :
       split_list(engine == Engine::comet ? comet_functions(text) : bracketed_after(text, "functions=["))) {
    std::optional<Call> call = parse_planned_call(function);
    if (!call) return spec;
    calls.push_back(std::move(*call));
  }
  spec.calls = std::move(calls);
  return spec;
}

Frame frame_in(std::string_view function) {
  if (function.contains("unboundedpreceding$(), currentrow$()"))
    return function.contains("(RowFrame") ? Frame::running_rows : Frame::running_range;
  return function.contains("unboundedpreceding$(), unboundedfollowing$()") ? Frame::whole : Frame::other;
}

/// `[functions], [keys], [order]`.
WindowSpec parse_window(std::string_view arguments) {
  const std::vector<std::string_view> lists = split_list(arguments);
  if (lists.size() < 2) return {};
  WindowSpec spec{.keys = first_list_in(lists[1])};
  for (const std::string_view text : split_list(lists.size() > 2 ? bracketed_after(lists[2], "[") : "")) {
    const std::vector<Expr> column = parse_expr_list(text);
    if (column.empty() || column.front().kind != Expr::Kind::column) return {};
    spec.order.push_back({column.front().text, text.contains(" DESC"), text.ends_with("FIRST")});
  }
  for (const std::string_view text : split_list(bracketed_after(lists[0], "["))) {
    std::optional<Call> call = parse_planned_call(text.substr(0, text.find(" windowspecdefinition(")));
    const Expr alias = parse_expr(text);
    if (!call || alias.kind != Expr::Kind::alias) return {};
    call->name = alias.text;
    spec.calls.push_back({std::move(*call), alias.id, frame_in(text)});
  }
  return spec;
}

/// Spark sums small decimals as bigints, in `MakeDecimal(sum(UnscaledValue(x#1)) ...` or `cast((avg(...`.
std::vector<WindowFunction> parse_window_functions(std::string_view arguments) {
  constexpr std::string_view kOver = " windowspecdefinition(";
  const auto is_order = [](std::string_view item) { return item.contains('#') && item.contains(" NULLS "); };
  std::vector<WindowFunction> functions;
  for (std::string_view text : split_list(bracketed_after(arguments, "["))) {
    if (!consume_prefix(text, "MakeDecimal(")) consume_prefix(text, "cast((");
    const std::string_view call = text.substr(0, text.find(kOver));
    const std::string_view spec = bracketed_after(text, kOver);
    if (spec.empty()) return {};
    functions.push_back({.name = std::string(call.substr(0, call.find('('))),
                         .is_users = call.contains('@'),
                         .is_ordered = std::ranges::any_of(split_list(spec), is_order),
                         .has_start = !spec.contains("unboundedpreceding$()"),
                         .has_end = !spec.contains("unboundedfollowing$()")});
  }
  return functions;
}

ProjectSpec parse_project(std::string_view text, Engine engine) {
  ProjectSpec spec{first_list_in(arguments_in(text, engine))};
  // Gluten computes a shuffle's hash in a column that the query does not have.
  if (engine == Engine::gluten)
    std::erase_if(spec.columns, [](const Expr& column) { return column.is(Expr::Kind::alias, "hash_partition_key"); });
  return spec;
}

FilterSpec parse_filter(std::string_view text, Engine engine) {
  std::string_view condition = arguments_in(text, engine);
  // RAPIDS adds whether it merges small batches afterwards.
  if (engine == Engine::rapids && !consume_suffix(condition, ", true")) consume_suffix(condition, ", false");
  return {parse_expr(condition)};
}

SourceSystem system_of(const PlanNode& scan) {
  if (scan.name.contains("JDBCRelation(")) return SourceSystem::jdbc;
  if (scan.text.contains("kafka010.") || scan.name.contains("KafkaRelation")) return SourceSystem::kafka;
  if (scan.name.ends_with(" mergeMaterializedSource")) return SourceSystem::merge_source;
  return scan.scan && is_delta(*scan.scan) ? SourceSystem::delta : SourceSystem::other;
}

SourceSpec parse_source(const PlanNode& node, NodeRole role) {
  SourceSpec spec{.columns = first_list_in(node.text), .system = system_of(node)};
  const std::string_view relation = bracketed_after(node.name, "JDBCRelation(");
  const auto is_in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.'; };
  if (std::ranges::all_of(relation, is_in_name)) spec.jdbc_table = relation;
  if (node.scan || (role == NodeRole::table_scan && node.name.contains(' ')))
    spec.table = node.name.substr(node.name.rfind(' ') + 1);
  spec.is_bucketed = node.text.contains("Bucketed: true");
  if (node.scan) spec.partition_filters = first_list_in(node.scan->partition_filters);
  return spec;
}

WriteSpec parse_write(std::string_view text) {
  constexpr std::array kExportFormats = {", CSV, [", ", JSON, [", ", Text, [", ", XML, ["};
  const bool has_export_format =
      std::ranges::any_of(kExportFormats, [&](std::string_view format) { return text.contains(format); });
  return {.target = std::string(text.substr(0, text.find(','))),
          .is_partitioned =
              text.contains("__partition_columns") || text.contains("false, [") || text.contains("Partition Cols: ["),
          .is_iceberg = text.contains("IcebergWrite("),
          .is_connector = !text.contains("Execute ") && !text.contains("WriteFiles") && !text.contains("ExecV1") &&
                          !text.contains("Noop"),
          .is_export = has_export_format && !text.contains("`.`")};
}

}  // namespace

bool AggregateSpec::merges_partial_results() const {
  const auto is_small = [](const Call& call) {
    constexpr auto kKeepEveryValue = std::to_array<std::string_view>({"percentile", "median", "mode", "listagg"});
    return !call.function.starts_with("collect_") && !std::ranges::contains(kKeepEveryValue, call.function);
  };
  return !is_grouped_function && (is_partial || (calls && std::ranges::all_of(*calls, is_small)));
}

bool is_part_of_merge(const PlanNode& node) {
  return (node.kind == NodeKind::filter && node.text.contains("_row_dropped_#")) ||
         (node.kind == NodeKind::project && node.text.contains(" AS _file_name_#"));
}

NodeSpec parse_node(const PlanNode& node) {
  const NodeType type = node_type(node.name);
  if (type.role == NodeRole::reuse || type.role == NodeRole::cache) return parse_source(node, type.role);
  if (type.role == NodeRole::map_stage) return parse_shuffle(node.text);
  if (type.role == NodeRole::generates) {
    const std::string_view arguments = arguments_in(node.text, type.engine);
    return GenerateSpec{parse_expr(arguments.substr(0, find_outside_brackets(arguments, ", ")))};
  }
  const std::string text = type.engine == Engine::rapids ? without_gpu_marks(node.text) : node.text;
  switch (node.kind) {
    case NodeKind::shuffle: return parse_shuffle(text);
    case NodeKind::shuffle_reader:
      return ReaderSpec{text.ends_with("local"), text.contains("coalesced"), text.contains("skewed")};
    case NodeKind::shuffled_join:
    case NodeKind::broadcast_join: return parse_join(text);
    case NodeKind::aggregate: return parse_aggregate(text, type.engine);
    case NodeKind::group_limit: return GroupLimitSpec{text.ends_with("Partial")};
    case NodeKind::window: {
      if (type.engine == Engine::rapids) return WindowSpec();
      WindowSpec spec = parse_window(arguments_in(text, type.engine));
      spec.functions = parse_window_functions(arguments_in(text, type.engine));
      return spec;
    }
    case NodeKind::project: return parse_project(text, type.engine);
    case NodeKind::filter: return parse_filter(text, type.engine);
    case NodeKind::sort: return SortSpec{first_list_in(text), text.contains("], true")};
    case NodeKind::scan: return parse_source(node, type.role);
    case NodeKind::write: return parse_write(text);
    case NodeKind::shuffle_source:
    case NodeKind::broadcast:
    case NodeKind::subquery:
    case NodeKind::union_all:
    case NodeKind::wrapper:
    case NodeKind::other:
    case NodeKind::unknown: break;
  }
  return {};
}

std::optional<ScanMetadata> parse_scan_metadata(const PlanNode& scan) {
  const std::string_view text = scan.text;
  const auto field = [&](std::string_view label, std::string_view next) {
    const size_t at = text.find(label);
    const std::string_view rest = at == kNowhere ? "" : text.substr(at + label.size());
    return std::string(rest.substr(0, rest.find(next)));
  };
  ScanMetadata metadata{.location = field(" Location: ", ", PartitionFilters: "),
                        .format = field(" Format: ", ", "),
                        .schema = field(" ReadSchema: ", ", "),
                        .partition_filters = field(" PartitionFilters: ", ", PushedFilters: ")};
  if (metadata.location.empty() || !metadata.partition_filters.ends_with(']')) return std::nullopt;
  if (!metadata.schema.ends_with('>')) metadata.schema.clear();
  return metadata;
}

}  // namespace unskew
