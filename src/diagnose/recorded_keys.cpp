#include "diagnose/recorded_keys.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/units.h"
#include "diagnose/site.h"

namespace unskew {
namespace {

void add_recorded_keys(const ShuffleInput& input, std::optional<Side> side, std::vector<BlamedKey>& keys) {
  const int64_t rows =
      input.producer == nullptr ? 0 : total_of(input.producer->successful_tasks(), &TaskMetrics::shuffle_write_records);
  std::set<std::optional<int32_t>> partitions;
  for (const SkewRecord* record : input.records) {
    if (!partitions.insert(record->partition).second) continue;
    for (const auto& [values, share] : record->top) {
      keys.push_back({.values = values,
                      .types = record->types,
                      .rows = rows > 0 ? std::optional(scaled(rows, share)) : std::nullopt,
                      .share = share,
                      .partition = record->partition,
                      .evidence = Evidence::sampled,
                      .side = side});
    }
  }
}

}  // namespace

void name_recorded_keys(const StagePlan& plan, Finding& finding) {
  const Site& site = finding.site;
  // The keys with most rows need not be those that explode.
  if (!site.input || finding.cause == Cause::join_explosion) return;
  std::vector<BlamedKey> keys;
  for (const ShuffleInput& input : plan.inputs) {
    const bool is_blamed =
        &input == &plan.inputs[*site.input] || (site.side == Side::both && consumer_of(plan, input) == site.join);
    if (!is_blamed) continue;
    add_recorded_keys(input, site.side == Side::both ? side_of(*plan.plan, site.join, input.node) : site.side, keys);
  }
  std::ranges::stable_sort(keys, std::greater{}, &BlamedKey::share);
  if (!keys.empty() && keys.front().values.empty()) {
    finding.key_note =
        fmt::format("one value has about {} of the rows; with spark.unskew.recordValues=true, the log names it",
                    format_share(keys.front().share.value_or(0)));
    return;
  }
  std::erase_if(keys, [](const BlamedKey& key) { return key.values.empty(); });
  finding.hot_keys = std::move(keys);
}

}  // namespace unskew
