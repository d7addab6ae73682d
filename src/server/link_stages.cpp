#include "server/link_stages.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "base/units.h"

namespace unskew {
namespace {

MetricId metric_of(NodeId node, MetricKind kind) { return (MetricId{node} * 16) + std::to_underlying(kind); }

int64_t total(const Stage& stage, TaskMetric metric) { return total_of(stage.successful_tasks(), metric); }

/// The part of a plan that one stage runs.
struct Fragment {
  NodeId root = kNoNode;
  std::vector<size_t> inputs;  ///< The fragments whose shuffles it reads.
  std::vector<NodeId> scans;
  bool reuses_a_shuffle = false;
  const Stage* stage = nullptr;
};

class Linker {
 public:
  explicit Linker(FormattedPlan formatted) : plan(std::move(formatted.plan)), rows_(std::move(formatted.rows)) {
    add_fragment(0);
  }

  void place(Stage& stage) {
    const auto found =
        std::ranges::find_if(fragments_, [&](const Fragment& fragment) { return fits(fragment, stage); });
    if (found == fragments_.end()) return;
    found->stage = &stage;
    for (const size_t input : found->inputs) stage.input_rdds.push_back(fragments_[input].stage->output_rdd);
    const std::optional<size_t> hot = hot_input(*found, stage);
    for (Task& task : stage.tasks) {
      if (task.outcome != Outcome::succeeded) continue;
      if (plan[found->root].kind == NodeKind::shuffle)
        task.updates.push_back(
            {metric_of(found->root, MetricKind::records_written), task.metrics.shuffle_write_records});
      if (found->scans.size() == 1)
        task.updates.push_back({metric_of(found->scans.front(), MetricKind::output_rows), task.metrics.input_records});
      if (hot) share_out(*found, *hot, stage.task_count, task);
    }
  }

  Plan plan;

 private:
  /// Inputs come before what reads them, and left before right: the order in which Spark makes their RDDs.
  size_t add_fragment(NodeId root) {
    Fragment fragment{.root = root};
    collect(root, fragment);
    fragments_.push_back(std::move(fragment));
    return fragments_.size() - 1;
  }

  void add_metric(NodeId node, MetricKind kind) { plan[node].metrics.push_back({kind, metric_of(node, kind)}); }

  /// The extension's plans show one shuffle in several places, and have first passes, whose stages are its own.
  void add_input(NodeId shuffle, Fragment& reader) {
    const std::optional<int64_t> plan_id = plan[shuffle].as<ShuffleSpec>().plan_id;
    const NodeId stage = plan[shuffle].parent;
    if (plan[stage].parent != kNoNode && plan[plan[stage].parent].role() == NodeRole::first_pass) return;
    if (plan_id && !linked_shuffles_.insert(*plan_id).second) return;
    for (const MetricKind kind : {MetricKind::records_written, MetricKind::records_read, MetricKind::bytes_read})
      add_metric(shuffle, kind);
    reader.inputs.push_back(add_fragment(shuffle));
  }

  void collect(NodeId id, Fragment& fragment) {
    if (plan[id].role() == NodeRole::reuse) {
      fragment.reuses_a_shuffle = true;
    } else if (plan[id].kind == NodeKind::scan) {
      fragment.scans.push_back(id);
      add_metric(id, MetricKind::output_rows);
    }
    for (const NodeId child : plan[id].children) {
      if (plan[child].kind == NodeKind::shuffle) {
        add_input(child, fragment);
      } else if (plan[child].kind == NodeKind::broadcast) {
        add_fragment(child);
      } else {
        collect(child, fragment);
      }
    }
  }

  [[nodiscard]] bool fits(const Fragment& fragment, const Stage& stage) const {
    if (fragment.stage != nullptr) return false;
    int64_t supplied_rows = 0;
    for (const size_t input : fragment.inputs) {
      const Stage* producer = fragments_[input].stage;
      if (producer == nullptr || producer->status != StageStatus::completed || producer->end_ms > stage.start_ms)
        return false;
      supplied_rows += total(*producer, &TaskMetrics::shuffle_write_records);
    }
    const int64_t read_rows = total(stage, &TaskMetrics::shuffle_read_records);
    const int64_t written_rows = total(stage, &TaskMetrics::shuffle_write_records);
    const PlanNode& root = plan[fragment.root];
    if (written_rows > 0 && root.kind != NodeKind::shuffle) return false;
    if (read_rows > 0 && fragment.inputs.empty() && !fragment.reuses_a_shuffle) return false;
    const std::optional<double> counted =
        root.kind == NodeKind::shuffle && root.parent != kNoNode ? rows_[root.parent] : std::nullopt;
    if (stage.status != StageStatus::completed) return !counted;
    const bool writes_batches = node_type(root.name).engine == Engine::rapids;
    if (counted && !writes_batches) return std::abs(*counted - static_cast<double>(written_rows)) <= 0.006 * *counted;
    // A sort samples its input in a stage of its own, which writes nothing.
    return (written_rows > 0 || root.kind != NodeKind::shuffle) && (read_rows > 0 || supplied_rows == 0);
  }

  [[nodiscard]] int64_t supplied(size_t input, TaskMetric metric) const {
    return total(*fragments_[input].stage, metric);
  }

  /// A task's reads are known only as a sum. So an input is blamed only if the others together are too small to
  /// account for half of the heaviest task.
  [[nodiscard]] std::optional<size_t> hot_input(const Fragment& fragment, const Stage& stage) const {
    if (fragment.inputs.empty() || fragment.reuses_a_shuffle) return std::nullopt;
    const auto rows_of = [&](size_t input) { return supplied(input, &TaskMetrics::shuffle_write_records); };
    const size_t largest = std::ranges::max(fragment.inputs, {}, rows_of);
    const int64_t all =
        std::ranges::fold_left(fragment.inputs | std::views::transform(rows_of), int64_t{0}, std::plus{});
    const int64_t undone = stage.task_count - std::ssize(stage.successful_tasks());
    int64_t heaviest = undone > 0 ? (all - total(stage, &TaskMetrics::shuffle_read_records)) / undone : 0;
    for (const Task& task : stage.tasks) heaviest = std::max(heaviest, task.metrics.shuffle_read_records);
    return heaviest >= 2 * (all - rows_of(largest)) ? std::optional(largest) : std::nullopt;
  }

  /// The other inputs are taken to be even, and the rest of the task's reads to be of the hot one.
  void share_out(const Fragment& fragment, size_t hot, int64_t task_count, Task& task) const {
    const auto share = [&](MetricKind kind, TaskMetric written, int64_t rest) {
      for (const size_t input : fragment.inputs) {
        if (input == hot) continue;
        const int64_t even = std::min(rest, supplied(input, written) / std::max<int64_t>(1, task_count));
        task.updates.push_back({metric_of(fragments_[input].root, kind), even});
        rest -= even;
      }
      task.updates.push_back({metric_of(fragments_[hot].root, kind), rest});
    };
    share(MetricKind::records_read, &TaskMetrics::shuffle_write_records, task.metrics.shuffle_read_records);
    share(MetricKind::bytes_read, &TaskMetrics::shuffle_write_bytes, task.metrics.shuffle_read_bytes);
  }

  std::vector<std::optional<double>> rows_;
  std::vector<Fragment> fragments_;
  std::set<int64_t> linked_shuffles_;
};

}  // namespace

Plan link_stages(FormattedPlan formatted, std::span<Stage* const> stages) {
  if (formatted.plan.empty()) return {};
  std::vector<Stage*> ordered(stages.begin(), stages.end());
  std::ranges::stable_sort(ordered, {}, &Stage::output_rdd);
  Linker linker(std::move(formatted));
  for (Stage* stage : ordered) {
    if (!stage->is_extensions_own()) linker.place(*stage);
  }
  return std::move(linker.plan);
}

}  // namespace unskew
