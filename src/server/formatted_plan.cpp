#include "server/formatted_plan.h"

#include <fmt/format.h>

#include <map>
#include <ranges>
#include <string>

#include "base/text.h"

namespace unskew {
namespace {

constexpr size_t kMaxDepth = 1'000;

/// An operator's lines, as "Left keys [1]: [k#4]" without the count.
using Details = std::map<std::string_view, std::string_view>;

std::map<int64_t, Details> read_details(std::string_view text) {
  std::map<int64_t, Details> all;
  Details* current = nullptr;
  for (const std::string_view line : lines_of(text)) {
    const auto number =
        line.starts_with('(') ? parse_number<int64_t>(line.substr(1, line.find(')') - 1)) : std::nullopt;
    if (number) {
      current = &all[*number];
    } else if (const size_t colon = line.find(": "); current != nullptr && colon != std::string_view::npos) {
      current->emplace(trim(line.substr(0, std::min(colon, line.find(" [")))), line.substr(colon + 2));
    }
  }
  return all;
}

/// `header` is the node's line in the tree, such as "BroadcastHashJoin Inner BuildRight".
void describe(std::string_view header, Details details, PlanNode& node) {
  if (details.contains("Location") || header.starts_with("Scan ") || header.starts_with("BatchScan ")) {
    node.name = header;
    node.text = fmt::format("{} {}", trim(header), details["Output"]);
    const std::string_view format = header.substr(header.find(' ') + 1);
    if (details.contains("Location")) {
      node.scan = {.location = std::string(details["Location"]),
                   .format = std::string(format.substr(0, format.find(' '))),
                   .schema = std::string(details["ReadSchema"]),
                   .partition_filters = std::string(details["PartitionFilters"])};
    }
    return;
  }
  node.name = header.starts_with("Execute ") ? header : header.substr(0, header.find_first_of(" ("));
  if (details.contains("Left keys")) {
    node.text = fmt::format("{} {}, {}{}, {}", node.name, details["Left keys"], details["Right keys"],
                            replace_all(header.substr(node.name.size()), " ", ", "), details["Join condition"]);
    if (node.text.ends_with(", None")) node.text.resize(node.text.size() - 6);
  } else if (details.contains("Keys")) {
    node.text = fmt::format("{}(keys={}, functions={})", node.name, details["Keys"], details["Functions"]);
  } else {
    const std::string_view label = details.contains("Condition") ? "Condition" : "Arguments";
    node.text = trim(fmt::format("{} {}", header, details.contains(label) ? details[label] : details["Output"]));
  }
}

void read_line(std::string_view line, std::map<int64_t, Details>& details, PlanNode& node) {
  if (line.starts_with('*')) line.remove_prefix(line.find(' ') + 1);
  line = line.substr(0, line.find(", Statistics("));
  const size_t mark = line.rfind(" (");
  const auto number = mark != std::string_view::npos && line.ends_with(')')
                          ? parse_number<int64_t>(line.substr(mark + 2, line.size() - mark - 3))
                          : std::nullopt;
  // In the other explain modes, the line is the whole text already.
  describe(number ? line.substr(0, mark) : line, number ? details[*number] : Details(), node);
}

std::optional<double> row_count_in(std::string_view statistics) {
  constexpr std::string_view kLabel = "rowCount=";
  const size_t start = statistics.find(kLabel);
  if (start == std::string_view::npos) return std::nullopt;
  statistics.remove_prefix(start + kLabel.size());
  return parse_number<double>(statistics.substr(0, statistics.find(')')));
}

}  // namespace

FormattedPlan parse_formatted_plan(std::string_view text) {
  constexpr std::string_view kHeading = "== Physical Plan ==\n";
  const size_t start = text.find(kHeading);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + kHeading.size());
  const size_t tree_end = std::min(text.find("\n\n"), text.size());
  std::map<int64_t, Details> details = read_details(text.substr(tree_end));

  FormattedPlan result;
  Plan& plan = result.plan;
  std::vector<std::pair<size_t, NodeId>> ancestors;  // With their indentation.
  size_t skipped_from = std::string_view::npos;
  for (std::string_view line : lines_of(text.substr(0, tree_end))) {
    const size_t indentation = line.find_first_not_of(" :+-");
    if (indentation == std::string_view::npos) continue;
    // What lies under one of AQE's headings is indented as far as the heading's own text.
    if (indentation >= skipped_from) continue;
    line.remove_prefix(indentation);
    skipped_from = line.starts_with("== Initial Plan") ? indentation : std::string_view::npos;
    if (line.starts_with("==")) continue;
    while (!ancestors.empty() && ancestors.back().first >= indentation) ancestors.pop_back();
    if ((ancestors.empty() && !plan.empty()) || ancestors.size() >= kMaxDepth) return {};

    const auto id = static_cast<NodeId>(plan.size());
    PlanNode node{.parent = ancestors.empty() ? kNoNode : ancestors.back().second};
    if (node.parent != kNoNode) plan[node.parent].children.push_back(id);
    ancestors.emplace_back(indentation, id);
    result.rows.push_back(row_count_in(line));
    read_line(line, details, node);
    plan.push_back(std::move(node));
  }
  for (PlanNode& node : plan) node.kind = node_kind(node.name, node.children.empty());
  return result;
}

}  // namespace unskew
