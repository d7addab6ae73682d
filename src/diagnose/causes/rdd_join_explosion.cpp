// Nothing counts what a join of RDDs puts out, and PySpark's records are whole batches. So an exploding one shows only
// as the task with most bytes, whose time is out of all proportion to them.
#include <fmt/format.h>

#include "diagnose/causes.h"
#include "diagnose/spread.h"
#include "diagnose/stragglers.h"
#include "diagnose/time_lost.h"

namespace unskew {

std::optional<Finding> find_rdd_join_explosion(const StageView& view) {
  constexpr double kMinBytesRatio = 1.25;
  if (!view.joins_rdds()) return std::nullopt;
  const Spread time = measure_spread(view.tasks, load_of(&TaskMetrics::run_time_ms));
  const Spread bytes = measure_spread(view.tasks, load_of(&TaskMetrics::shuffle_read_bytes));
  if (time.heaviest != bytes.heaviest || bytes.skew() < kMinBytesRatio ||
      !time.stands_out(kMinExcessMs, kSkewRatio * bytes.skew()) || 2 * time.heaviest->metrics.gc_time_ms > time.max)
    return std::nullopt;

  Finding finding = waiting_for(view, {&time.heaviest, 1}, Cause::join_explosion);
  finding.task = time.heaviest->partition;
  finding.site = {.op = Operator::join, .side = Side::both};
  finding.evidence = fmt::format(
      "{}, and took {} as long: most likely a key repeats on both sides. The log does not count an RDD's output",
      describe_bytes(bytes, "read"), format_ratio(time.skew()));
  return finding;
}

}  // namespace unskew
