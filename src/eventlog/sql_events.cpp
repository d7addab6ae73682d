// The events that describe SQL executions and their plans.
#include "base/error.h"
#include "base/text.h"
#include "eventlog/event_parser.h"
#include "eventlog/json_fields.h"

namespace unskew::json {
namespace {

constexpr size_t kMaxDescriptionBytes = 400;

void read_metrics(Value metrics, PlanNode& node) {
  for (const Object metric : metrics.get_array()) {
    std::optional<MetricKind> kind;
    MetricId id = 0;
    for_each_field(metric, [&](RawText key, Value value) {
      if (key == "name")
        kind = metric_kind(view(value));
      else if (key == "accumulatorId")
        id = value.get_int64();
    });
    if (kind) node.metrics.push_back({*kind, id});
  }
}

std::optional<ScanMetadata> read_scan_metadata(Object object) {
  ScanMetadata scan;
  for_each_field(object, [&](RawText key, Value value) {
    if (key == "Location")
      scan.location = view(value);
    else if (key == "Format")
      scan.format = view(value);
    else if (key == "ReadSchema")
      scan.schema = view(value);
    else if (key == "PartitionFilters")
      scan.partition_filters = view(value);
    else if (key == "DataFilters")
      scan.data_filters = view(value);
  });
  if (scan.location.empty()) return std::nullopt;
  return scan;
}

NodeId read_node(Object object, NodeId parent, int depth, Plan& plan) {
  if (depth > kMaxPlanDepth) throw Error("it has a plan nested deeper than the limit of {} operators", kMaxPlanDepth);
  const auto id = static_cast<NodeId>(plan.size());
  plan.emplace_back();
  PlanNode node{.parent = parent};
  for_each_field(object, [&](RawText key, Value value) {
    if (key == "nodeName")
      node.name = view(value);
    else if (key == "simpleString")
      node.text = view(value);
    else if (key == "metrics")
      read_metrics(value, node);
    else if (key == "metadata" && !value.is_null())
      node.scan = read_scan_metadata(value);
    else if (key == "children") {
      for (const Object child : value.get_array()) node.children.push_back(read_node(child, id, depth + 1, plan));
    }
  });
  node.kind = node_kind(node.name, node.children.empty());
  if (node.kind == NodeKind::scan && !node.scan && node_type(node.name).engine != Engine::spark)
    node.scan = parse_scan_metadata(node);
  plan[id] = std::move(node);
  return id;
}

/// Without AQE a plan may end in a shuffle. The stage that reads it needs a node of its own.
void add_reader_of_last_shuffle(Plan& plan) {
  if (plan.empty() || plan.front().kind != NodeKind::shuffle) return;
  for (PlanNode& node : plan) {
    ++node.parent;
    for (NodeId& child : node.children) ++child;
  }
  plan.insert(plan.begin(), {.kind = NodeKind::wrapper, .name = "Result", .text = "Result", .children = {1}});
}

}  // namespace

SettingValues read_settings(Object object) {
  SettingValues settings;
  for (simdjson::ondemand::field field : object) {
    const std::string_view key = field.escaped_key();
    if (Settings::knows(key)) settings.emplace(key, view(field.value()));
  }
  return settings;
}

event::QueryPlanned read_query_plan(Object object) {
  event::QueryPlanned query;
  for_each_field(object, [&](RawText key, Value value) {
    if (key == "executionId")
      query.id = value.get_int64();
    else if (key == "description")
      query.description = abbreviate(view(value), kMaxDescriptionBytes);
    else if (key == "modifiedConfigs" && !value.is_null())
      query.settings = read_settings(value);
    else if (key == "sparkPlanInfo" && !value.is_null())
      read_node(value, kNoNode, 1, query.plan);
  });
  add_reader_of_last_shuffle(query.plan);
  return query;
}

event::QueryEnded read_query_end(Object object) {
  event::QueryEnded end;
  for_each_field(object, [&](RawText key, Value value) {
    if (key == "executionId")
      end.id = value.get_int64();
    else if (key == "errorMessage")
      end.succeeded = view(value).empty();
  });
  return end;
}

event::DriverMetricsUpdated read_driver_metrics(Object object) {
  event::DriverMetricsUpdated update;
  for_each_field(object, [&](RawText key, Value value) {
    if (key == "executionId") update.query = value.get_int64();
    if (key != "accumUpdates") return;
    for (Value pair : value.get_array()) {
      std::vector<int64_t>* values = nullptr;
      for (auto number : pair.get_array()) {
        if (values == nullptr)
          values = &update.values[amount(number.value())];
        else
          values->push_back(amount(number.value()));
      }
    }
  });
  return update;
}

}  // namespace unskew::json
