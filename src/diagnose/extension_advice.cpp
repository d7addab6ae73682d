#include "diagnose/extension_advice.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <ranges>

#include "base/text.h"
#include "diagnose/aqe_obstacles.h"
#include "diagnose/extension_rules.h"
#include "diagnose/site.h"
#include "diagnose/spread.h"

namespace unskew {
namespace {

constexpr std::string_view kExtensionClass = "unskew.Extension";
constexpr SparkVersion kOldestJar{3, 5}, kNewestJar{4, 3};

bool is_in_reach(const StageView& view) {
  const Plan& plan = *view.plan.plan;
  const auto is_sparks = [](const PlanNode& node) { return node_type(node.name).engine == Engine::spark; };
  return view.settings.version >= kOldestJar && view.settings.version <= kNewestJar &&
         find_role(plan, NodeRole::adaptive_root) != kNoNode && std::ranges::all_of(plan, is_sparks);
}

/// The extension's test of a partition's size.
bool is_large_enough(const StageView& view, const Finding& finding, const ShuffleInput& input) {
  if (input.producer == nullptr) return false;
  int64_t hot_bytes = std::ranges::fold_left(input.task_bytes, int64_t{0}, std::ranges::max);
  for (const Task* task : view.tasks) hot_bytes = std::max(hot_bytes, task->total_of(input.bytes_read));
  const Settings& settings = view.settings;
  const int64_t median_bytes = finding.cause == Cause::too_few_keys ? 0 : cold_partition_bytes(input, hot_bytes);
  return !hides_block_sizes(settings, input, hot_bytes) && hot_bytes > scaled(median_bytes, settings.skew_factor) &&
         hot_bytes > std::min(settings.skew_threshold_bytes, scaled(settings.advisory_bytes, 1.5));
}

/// A hot key from one map task is parted by its other columns.
bool may_be_parted(const Finding& finding, const ShuffleInput& input) {
  const bool is_spread = writers_of(input) > 1 && input.skewed_partitions == 0;
  if (is_spread || finding.inputs.empty()) return is_spread || finding.site.op == Operator::window;
  const ShuffledSide& side = finding.site.side == Side::right ? finding.inputs.back() : finding.inputs.front();
  const auto reads_files = [](const ScanBranch& branch) { return !branch.scan.location.empty(); };
  return side.columns.size() > side.keys.size() && !side.origin.branches.empty() &&
         std::ranges::all_of(side.origin.branches, reads_files);
}

bool would_cure(const StageView& view, const Finding& finding) {
  const Site& site = finding.site;
  if (finding.cause == Cause::join_explosion) {
    return site.join != kNoNode && view.plan[site.join].kind == NodeKind::shuffled_join &&
           reads_plain_shuffles(*view.plan.plan, site.join) && lets_pieces_pass(view.plan, site.join);
  }
  if (!site.input) return false;
  const ShuffleInput& input = view.plan.inputs[*site.input];
  return may_be_cut(view.plan, input) && !keeps_its_files(view.plan, input, view.settings) &&
         is_large_enough(view, finding, input) && may_be_parted(finding, input);
}

/// The log's own extensions stay. They go into a shell's command, so anything but names of classes is left to the user.
std::string extensions_with_ours(const Settings& settings) {
  const std::string own = replace_all(settings.extensions, " ", "");
  const auto is_in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '.' || c == ',' || c == '_'; };
  if (own.empty()) return std::string(kExtensionClass);
  return fmt::format("{},{}", std::ranges::all_of(own, is_in_name) ? own : "YOUR_EXTENSIONS", kExtensionClass);
}

std::vector<std::string> options_to_cure(const Settings& settings, Cause cause) {
  std::vector<std::string> options;
  if (!settings.extensions.contains(kExtensionClass)) {
    options = {fmt::format(R"sh(--jars "$(python -m unskew jar --spark {}.{})")sh", settings.version.major,
                           settings.version.minor),
               fmt::format("--conf {}={}", conf::kExtensions, extensions_with_ours(settings))};
  }
  if (!equals_ignoring_case(settings.extension_mode, "fix"))
    options.push_back(fmt::format("--conf {}=fix", conf::kExtensionMode));
  if (cause == Cause::join_explosion && !equals_ignoring_case(settings.looks_for_explosions, "true"))
    options.push_back(fmt::format("--conf {}=true", conf::kExplodingJoins));
  return options;
}

}  // namespace

void advise_extension(const StageView& view, Finding& finding) {
  if (!is_key_skew(finding.cause) || view.plan.plan == nullptr || !is_in_reach(view)) return;
  const ShuffleInput* input = finding.site.input ? &view.plan.inputs[*finding.site.input] : nullptr;
  const std::string reason = input == nullptr || input->records.empty() ? "" : input->records.back()->reason;
  // Only its own verdict outweighs what the plan shows.
  if (!reason.empty() && !reason.contains(conf::kExtensionMode)) {
    finding.extension_left = reason;
  } else if (would_cure(view, finding)) {
    finding.extension_options = options_to_cure(view.settings, finding.cause);
  }
}

}  // namespace unskew
