// AQE found skewed partitions and split them.
#include <fmt/format.h>

#include "diagnose/causes.h"
#include "diagnose/site.h"
#include "diagnose/spread.h"

namespace unskew {

std::optional<Finding> find_split_by_aqe(const StageView& view) {
  constexpr double kLargeRemainder = 5;
  if (!view.was_split_by_aqe()) return std::nullopt;
  std::vector<int64_t> partitions_by_input;
  int64_t partitions = 0;
  int64_t splits = 0;
  for (const ShuffleInput& input : view.plan.inputs) {
    partitions_by_input.push_back(input.skewed_partitions);
    partitions += input.skewed_partitions;
    splits += input.skewed_splits;
  }
  const Spread rows = measure_spread(view.tasks, load_of(&TaskMetrics::shuffle_read_records));
  return Finding{
      .cause = Cause::split_by_aqe,
      .headline = splits == 0 ? "had skewed partitions, which AQE split"
                              : fmt::format("had {}, which AQE split into {}", counted(partitions, "skewed partition"),
                                            counted(splits, "task")),
      .evidence = fmt::format("the largest task then read {} rows, and a typical one {}", format_count(rows.max),
                              format_count(rows.typical)),
      .advice = rows.stands_out(kMinExcessRows, kLargeRemainder)
                    ? fmt::format(
                          "that is still {} as much. AQE parts a partition only between map tasks, into pieces of {}; "
                          "lower that, or read the hot rows in more tasks",
                          format_ratio(rows.skew()), conf::kAdvisorySize)
                    : "",
      .site = site_of_excess(view.plan, partitions_by_input)};
}

}  // namespace unskew
