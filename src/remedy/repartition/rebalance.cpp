// Under the REBALANCE hint, AQE splits every partition above the advisory size, and packs the small ones.
#include <algorithm>

#include "remedy/repartition/remedies.h"

namespace unskew::repartition_remedy {

Candidate rebalance(const GroupModel& model, const RepartitionQuery& query) {
  const Settings& settings = model.options.settings;
  if (settings.version < SparkVersion{3, 2} || !settings.adaptive)
    return refused("rebalance", "the hint needs AQE, and Spark 3.2 or later");
  RewriteBuilder rewrite(model.code_inputs);
  rewrite.add(step::Rebalance{model.key_columns}, {0});

  const ShuffledRows rows = model.shuffle(every_key);
  const std::vector<int64_t> sizes = rows.reported_bytes(settings);
  Forecast forecast;
  std::vector<bool> is_split(model.partitions);
  std::vector<KeySpread> spreads(model.partitions);
  int64_t tasks = 0;
  for (int64_t partition = 0; partition < model.partitions; ++partition) {
    if (sizes[partition] <= settings.advisory_bytes) continue;
    const std::vector<double> shares = split_shares(rows, partition, settings.advisory_bytes, settings);
    if (shares.size() == 1) continue;
    for (const double share : shares)
      forecast.add_shuffle_task(share * rows.rows[partition], share * rows.bytes[partition]);
    is_split[partition] = forecast.aqe_splits = true;
    spreads[partition] = {static_cast<double>(shares.size()), std::ranges::max(shares)};
    tasks += std::ssize(shares);
  }
  tasks += model.add_tasks(rows, forecast, is_split);
  add_files(
      model, query, tasks,
      [&](const ModelKey* key) { return key == nullptr ? KeySpread() : spreads[model.partition_of(*key)]; }, forecast);
  return {{.name = "rebalance",
           .reason = "the REBALANCE hint lets AQE split the large partitions and pack the small ones",
           .caveats = {std::string(kPartsHotKeys)},
           .rewrite = std::move(rewrite).finish()},
          Effort::hint,
          forecast,
          is_skewed(model, forecast) ? "AQE splits only partitions above the advisory size, and only between map tasks"
                                     : ""};
}

}  // namespace unskew::repartition_remedy
