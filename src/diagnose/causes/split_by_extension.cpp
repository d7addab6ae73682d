// unskew's Spark extension cut the tasks that read a shuffle.
#include <fmt/format.h>

#include "diagnose/causes.h"
#include "diagnose/site.h"
#include "diagnose/spread.h"

namespace unskew {

std::optional<Finding> find_split_by_extension(const StageView& view) {
  std::vector<const SkewRecord*> records = view.plan.scan_records;
  for (const ShuffleInput& input : view.plan.inputs) records.append_range(input.records);
  const std::string_view basis =
      std::ranges::any_of(records, &SkewRecord::by_history) ? " by what earlier runs took" : "";
  if (view.plan.cuts_scan()) {
    return Finding{.cause = Cause::split_by_extension,
                   .headline = fmt::format("had uneven files, which unskew's extension cut{}", basis),
                   .evidence = "each piece of a file also counts the rows before its own as read",
                   .site = site_of_stage(view.plan)};
  }
  std::vector<int64_t> is_cured;
  for (const ShuffleInput& input : view.plan.inputs) is_cured.push_back(input.is_cured() ? 1 : 0);
  if (!std::ranges::contains(is_cured, 1)) return std::nullopt;
  const Spread rows = measure_spread(view.tasks, load_of(&TaskMetrics::shuffle_read_records));
  const bool shares_blocks =
      std::ranges::any_of(view.plan.nodes, [&](NodeId node) { return view.plan[node].name == "UnskewSieve"; });
  return Finding{
      .cause = Cause::split_by_extension,
      .headline = fmt::format("had skewed tasks, which unskew's extension cut{}", basis),
      .evidence = fmt::format(
          "the largest task then read {} rows, and a typical one {}{}", format_count(rows.max),
          format_count(rows.typical),
          shares_blocks ? "; several tasks read the same large shuffle block, and each kept only its share" : ""),
      .site = site_of_excess(view.plan, is_cured)};
}

}  // namespace unskew
