// This is no copy of the extension's rules. A cure is likely unless one of its common obstacles shows.
#include "diagnose/extension_guess.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "diagnose/site.h"
#include "diagnose/spread.h"

namespace unskew {
namespace {

using Verdict = Outlook::Verdict;
using Objection = std::optional<Outlook>;

constexpr SparkVersion kOldestJar{3, 5}, kNewestJar{4, 3};
constexpr int64_t kRowBytes = 16;  ///< The least that a row counts for.

Outlook unlikely(std::string code, std::string reason) {
  return {Verdict::unlikely, std::move(code), std::move(reason)};
}

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::contains(names, name);
}

bool is_random(const PlanNode& node) {
  const auto calls = [&](std::string_view function) { return node.text.contains(function); };
  return std::ranges::any_of(std::array{"rand(", "randn(", "uuid(", "monotonically_increasing_id("}, calls);
}

bool needs_whole_keys(const WindowFunction& function) {
  const bool is_running = function.is_ordered && !function.has_start && function.has_end;
  if (function.is_users) return !function.has_start || !function.has_end;
  if (function.is_ordered)
    return is_running && is_one_of(function.name, {"percentile_approx", "approx_percentile", "mode"});
  return function.has_start || function.has_end || is_one_of(function.name, {"first", "last", "collect_list"});
}

Objection objection_to_platform(const StageView& view) {
  const auto is_sparks = [](const PlanNode& node) { return node_type(node.name).engine == Engine::spark; };
  if (view.plan.plan == nullptr) return unlikely("not_sql", "it serves SQL and DataFrames, and not RDDs");
  if (view.settings.version < kOldestJar || view.settings.version > kNewestJar ||
      !std::ranges::all_of(*view.plan.plan, is_sparks))
    return unlikely("other_spark", "it runs on Spark 3.5 to 4.3, and with no columnar engine");
  return std::nullopt;
}

Objection objection_to_steps(const StagePlan& plan, NodeId source) {
  for (const NodeId id : nodes_above(plan, source)) {
    const PlanNode& node = plan[id];
    if (is_random(node)) return unlikely("depends_on_task", "the stage has a non-deterministic expression");
    if (node.kind == NodeKind::unknown || node.role() == NodeRole::special_join)
      return unlikely("unknown_step", fmt::format("{} may rely on a key's rows being together", node.name));
    if (node.kind == NodeKind::aggregate && !node.as<AggregateSpec>().merges_partial_results())
      return unlikely("one_group", "an aggregate needs all of a key's values in one task");
    if (node.kind != NodeKind::window) continue;
    if (std::ranges::any_of(node.as<WindowSpec>().functions, needs_whole_keys))
      return unlikely("unsupported", "a function of this window needs whole keys");
    if (std::ranges::any_of(plan.plan->begin() + source, plan.plan->end(), is_random))
      return unlikely("other_values", "the window's rows may differ when a task runs again");
  }
  return std::nullopt;
}

/// A plan of Delta's does not show its write, nor whether the table is partitioned.
WriteSpec write_of(const StageView& view) {
  const auto write = std::ranges::find(*view.plan.plan, NodeKind::write, &PlanNode::kind);
  return write == view.plan.plan->end() ? WriteSpec{.is_partitioned = true} : write->as<WriteSpec>();
}

/// Of a shuffle that the query or its writer asks for.
Objection objection_to_repartition(const StageView& view, const Site& site, const ShuffleSpec& shuffle) {
  const bool writes = total_of(view.tasks, &TaskMetrics::output_records) > 0;
  if (shuffle.origin == ShuffleOrigin::rebalance) {
    if (writer_of(*view.plan.plan) != LakeWriter::iceberg)
      return unlikely("rebalanced", "it leaves a REBALANCE to AQE");
    const int64_t bytes = measure_spread(view.tasks, load_of(&TaskMetrics::shuffle_read_bytes)).max;
    return Outlook{Verdict::unknown, "small_files",
                   fmt::format("the table's write.target-file-size-bytes is under {}", format_bytes(bytes * 2 / 3))};
  }
  const bool is_unsorted_range =
      shuffle.partitioning == Partitioning::range && view.plan.nodes_of(NodeKind::sort).empty();
  if (site.op == Operator::join ? writes && write_of(view).is_partitioned
                                : !writes || site.op == Operator::window || is_unsorted_range)
    return unlikely("own_repartition", "the query's own repartition asks for each key's rows to be together");
  if (site.op != Operator::join && shuffle.has_named_count)
    return unlikely("named_count", "the query names its number of partitions; leave the number out");
  return std::nullopt;
}

Objection objection_to_files(const StageView& view, const Site& site) {
  const WriteSpec write = write_of(view);
  const bool has_file_for_each_key = write.is_partitioned || site.op != Operator::join;
  const bool is_kept = equals_ignoring_case(view.settings.extension_writes, "false") ||
                       (write.is_export && !equals_ignoring_case(view.settings.extension_writes, "true"));
  if (total_of(view.tasks, &TaskMetrics::output_records) == 0) return std::nullopt;
  if (is_kept && has_file_for_each_key && (site.op != Operator::window || site.key_columns.empty()))
    return unlikely("one_file",
                    "whoever reads the files may expect one for each key; spark.unskew.writes=true allows several");
  if (!site.input && write.is_partitioned)
    return unlikely("many_folders", "each piece would write a file into every partition of the table");
  return std::nullopt;
}

int64_t planned_slots(const StageView& view) {
  constexpr int64_t kUnlimitedSlots = 1024;
  const Settings& settings = view.settings;
  if (settings.extension_slots > 0) return settings.extension_slots;
  int64_t cores = view.stage.cores > 0 ? view.stage.cores : kAssumedCores;
  if (settings.allocates_dynamically)
    cores = std::max(cores, std::min(kUnlimitedSlots, settings.max_executors * settings.executor_cores));
  return std::max<int64_t>(1, scaled(cores, 1 / std::max(0.001, settings.task_cores)));
}

int64_t size_of(const Task& task) {
  return std::max(task.metrics.shuffle_read_bytes + (2 * task.metrics.input_bytes),
                  kRowBytes * task.metrics.rows_read());
}

bool has_twice_its_share(const StageView& view, const Spread& loads, double weight) {
  return weight * static_cast<double>(planned_slots(view)) * ratio(loads.max, loads.total) >= 2;
}

bool would_pay(const StageView& view, const Finding& finding) {
  const Site& site = finding.site;
  if (finding.unfinished || total_of(view.tasks, &TaskMetrics::disk_spill_bytes) > 0) return true;
  if (view.slides_frames()) return planned_slots(view) > 1;
  const Spread sizes = measure_spread(view.tasks, [&](const Task& task) {
    return size_of(task) + (task.partition == finding.task ? 2 * finding.output_rows : 0);
  });
  const bool makes_files = site.op == Operator::write || site.op == Operator::repartition;
  const int64_t least = scaled(view.settings.advisory_bytes, makes_files ? 1.5 : 0.25);
  return sizes.max > least && has_twice_its_share(view, sizes, site.op == Operator::window ? 3 : 1);
}

/// A first run cuts only a file that stands out, before an explode, a write or a bucketed join. Parquet's reader does
/// not count all of its bytes, so the rows must tell.
bool shows_in_sizes(const StageView& view, const Finding& finding) {
  const auto has = [&](NodeKind kind) { return !view.plan.nodes_of(kind).empty(); };
  const Spread sizes = measure_spread(view.tasks, [&](const Task& task) {
    return std::max(size_of(task), kRowBytes * (task.metrics.output_records + task.metrics.shuffle_write_records));
  });
  const bool is_dearer = finding.cause == Cause::uneven_arrays || has(NodeKind::write) || has(NodeKind::shuffled_join);
  return is_dearer && finding.cause != Cause::join_explosion && !has(NodeKind::aggregate) &&
         4 * sizes.max > view.settings.advisory_bytes && has_twice_its_share(view, sizes, 2.0 / 3);
}

Outlook guess_for_scan(const StageView& view, const Finding& finding) {
  const std::vector<NodeId> scans = view.plan.nodes_of(NodeKind::scan);
  const std::string format = scans.size() == 1 ? view.plan[scans.front()].scan.value_or(ScanMetadata()).format : "";
  if (!is_one_of(to_lower(format), {"parquet", "orc"}))
    return unlikely("other_source", "of sources, it cuts only files of Parquet and ORC");
  if (Objection objection = objection_to_steps(view.plan, scans.front())) return *objection;
  if (Objection objection = objection_to_files(view, finding.site)) return *objection;
  if (shows_in_sizes(view, finding)) return {Verdict::likely};
  return would_teach(view, finding)
             ? Outlook{Verdict::likely_from_history}
             : unlikely("cheap_scan", "cutting this scan would save little beyond reading its rows");
}

Outlook guess_under_aqe(const StageView& view, const Finding& finding) {
  const Site& site = finding.site;
  if (!site.input) return guess_for_scan(view, finding);
  const ShuffleInput& input = view.plan.inputs[*site.input];
  if (site.op == Operator::aggregate || site.op == Operator::other)
    return unlikely("one_group", "an aggregate needs all of a key's values in one task");
  if (Objection objection = objection_to_steps(view.plan, input.node)) return *objection;
  if (input.spec.origin != ShuffleOrigin::planner) {
    if (Objection objection = objection_to_repartition(view, site, input.spec)) return *objection;
  }
  if (Objection objection = objection_to_files(view, site)) return *objection;
  if (would_pay(view, finding)) return {Verdict::likely};
  if (would_teach(view, finding)) return {Verdict::likely_from_history};
  return unlikely("no_gain", fmt::format("a cut would not pay on {}", counted(planned_slots(view), "task slot")));
}

}  // namespace

bool would_teach(const StageView& view, const Finding& finding) {
  constexpr int64_t kMinTaughtMs = 2'000;
  constexpr int64_t kDearBytesOfMs = 1'000;
  const Spread time = measure_spread(view.tasks, load_of(&TaskMetrics::run_time_ms));
  if (time.max < std::max(kMinTaughtMs, 2 * time.typical) || !has_twice_its_share(view, time, 1)) return false;
  return finding.cause == Cause::join_explosion || finding.cause == Cause::uneven_arrays ||
         size_of(*time.heaviest) < kDearBytesOfMs * (time.max - time.typical);
}

Outlook guess_outlook(const StageView& view, const Finding& finding) {
  if (Objection objection = objection_to_platform(view)) return *objection;
  const bool is_adaptive = view.settings.adaptive &&
                           (!view.reads_shuffle() || find_role(*view.plan.plan, NodeRole::adaptive_root) != kNoNode);
  const Outlook outlook = guess_under_aqe(view, finding);
  // Only where it is all that lacks.
  return is_adaptive || outlook.verdict == Verdict::unlikely ? outlook
                                                             : unlikely("no_aqe", "it needs adaptive execution");
}

}  // namespace unskew
