#include "workflow/counts/traced_counts.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "diagnose/key_origin.h"
#include "diagnose/key_query.h"
#include "expr/sql_text.h"
#include "expr/to_sql.h"
#include "model/printed_plan.h"
#include "session/explain_text.h"
#include "session/fetch_rows.h"
#include "session/known_profile.h"
#include "workflow/counts/session_counts.h"

namespace unskew {
namespace {

std::string traced_name(size_t index) { return fmt::format("traced{}", index); }

/// A remedy that ends in a union reads one table in several branches, which together have all of its rows.
void merge_branches(std::vector<ScanBranch>& branches) {
  const auto is_like_first = [&](const ScanBranch& branch) {
    return branch.scan.location == branches.front().scan.location &&
           std::ranges::equal(branch.keys, branches.front().keys,
                              [](const Expr& a, const Expr& b) { return to_sql(a) == to_sql(b); });
  };
  if (branches.size() < 2 || !std::ranges::all_of(branches, is_like_first)) return;
  branches.erase(branches.begin() + 1, branches.end());
  branches.front().filters.clear();
}

/// The rows that these columns come from, with each of them under its traced name. A join to smaller tables is taken
/// to leave those rows about as they are.
std::optional<SparkFrame> source_of_columns(const Session& session, const SparkFrame& frame,
                                            std::span<const KeyColumn> columns) {
  std::vector<std::string> items;
  for (const KeyColumn& column : columns)
    items.push_back(fmt::format("{} AS {}", column.sql, traced_name(items.size())));
  const Plan plan = parse_formatted_plan(session.link.explain(frame.rows.select(items), "formatted")).plan;
  if (plan.empty()) return std::nullopt;
  KeyOrigin origin = trace_key(plan, 0, output_of(plan, 0));
  merge_branches(origin.branches);
  std::erase_if(origin.unreproduced_steps,
                [](const std::string& step) { return step == "a join" || step == "a filter"; });
  const std::optional<OriginQuery> query = origin_query(origin);
  if (!query || query->keys.size() != columns.size() || origin.is_aggregated || !origin.unreproduced_steps.empty() ||
      origin.branches.size() > 1)
    return std::nullopt;
  const std::string largest = largest_relation(session.link.explain(frame.rows, "cost"));
  const auto is_in_largest = [&](const Expr& column) {
    return largest.contains(fmt::format("{}#{}", column.text, column.id));
  };
  if (!std::ranges::all_of(columns_in(query->keys), is_in_largest)) return std::nullopt;

  items.clear();
  for (const Expr& key : query->keys)
    items.push_back(fmt::format("{} AS {}", to_sql(key).value_or("NULL"), traced_name(items.size())));
  SparkFrame source(session, Probe{query->sql}.select(items));
  const bool has_same_types = std::ranges::equal(source.columns, columns, {}, &NamedType::type, &KeyColumn::type);
  return has_same_types ? std::optional(std::move(source)) : std::nullopt;
}

std::vector<KeyColumn> as_traced(std::vector<KeyColumn> key) {
  for (size_t i = 0; i < key.size(); ++i) key[i].name = key[i].sql = traced_name(i);
  return key;
}

class TracedCounts final : public CountSource {
 public:
  TracedCounts(const Session& session, SparkFrame frame, SparkFrame source, std::vector<KeyColumn> key,
               const CountOptions& options)
      : session_(session),
        frame_(std::move(frame)),
        key_(std::move(key)),
        source_(session, std::move(source), as_traced(key_), options) {}

  /// The counts are the source's. What is said of whole rows is assumed from the frame's columns.
  KeyProfile count(const std::vector<KeyText>& also) override {
    KeyProfile profile = source_.count(also);
    KeyProfile assumed = assume_profile(session_, frame_, key_, {});
    profile.key = key_;
    profile.columns = frame_.columns;
    profile.salt_columns = std::move(assumed.salt_columns);
    profile.shuffle_row_bytes = assumed.shuffle_row_bytes;
    profile.estimated_bytes = frame_.estimated_bytes;
    return profile;
  }
  [[nodiscard]] int64_t turn() const override { return -frame_.estimated_bytes.value_or(INT64_MAX); }
  void look_up(const KeyProfile& other, KeyProfile& own) override { source_.look_up(other, own); }
  [[nodiscard]] bool lacks_a_filter() const override { return true; }

  bool add_order(const std::string& column, KeyProfile& own) override {
    const NamedType& ordered = require_column(frame_.columns, column, frame_.names);
    if (!ordered.type.is_atomic()) return false;
    std::vector<KeyColumn> columns = key_;
    columns.push_back({ordered.name, sql_name(ordered.name), ordered.type});
    const std::optional<SparkFrame> source = source_of_columns(session_, frame_, columns);
    if (source) own.key = as_traced(key_);
    unskew::add_order(session_, source.value_or(frame_), source ? traced_name(key_.size()) : column, own);
    own.key = key_;
    if (own.order) own.order->column = ordered;
    return true;
  }

 private:
  const Session& session_;
  SparkFrame frame_;
  std::vector<KeyColumn> key_;
  SessionCounts source_;
};

}  // namespace

std::unique_ptr<CountSource> traced_counts(const Session& session, const SparkFrame& frame,
                                           const std::vector<KeyColumn>& key, const CountOptions& options) {
  if (!frame.has_join) return nullptr;
  try {
    std::optional<SparkFrame> source = source_of_columns(session, frame, key);
    return source ? std::make_unique<TracedCounts>(session, frame, std::move(*source), key, options) : nullptr;
  } catch (const SparkError&) {
    return nullptr;  // The files cannot be read by their path alone, as with options or credentials of their own.
  }
}

}  // namespace unskew
