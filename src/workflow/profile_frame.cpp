#include "workflow/profile_frame.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "base/text.h"
#include "expr/typed_calls.h"
#include "model/key_verdict.h"
#include "remedy/term/term.h"
#include "session/count_frame.h"
#include "session/fetch_rows.h"
#include "workflow/profile_data.h"

namespace unskew {

KeyProfile profile_frame(const Session& session, const SparkFrame& frame, std::vector<Expr> keys,
                         const ProfileOptions& options) {
  constexpr int64_t kLargestExactBytes = 256 * kMiB;
  validate(options);
  for (Expr& key : keys) key = resolve_key(frame, std::move(key));
  CountOptions counting{options.settings.shuffle_partitions, options.min_share, options.sample_fraction,
                        options.also_count};
  if (!counting.sample_fraction && frame.estimated_bytes.value_or(INT64_MAX) <= kLargestExactBytes)
    counting.sample_fraction = 1;
  KeyProfile profile = count_frame(session, frame, describe_keys(session, frame, keys), counting);
  profile.sources = {"a DataFrame"};
  add_row_shape(session, frame, profile);
  if (!options.order_column.empty()) add_order(session, frame, options.order_column, profile);
  return profile;
}

std::vector<DriftedKey> find_drift(const Session& session, const SparkFrame& frame, const KeyProfile& saved) {
  if (saved.is_redacted) throw Error("the profile was saved with --redact, so it lacks the key values");
  for (const KeyColumn& column : saved.key) require_one_expression(column.sql);
  const int64_t partitions = std::ssize(saved.partition_rows);
  const KeyProfile now = count_frame(session, frame, saved.key, {partitions, min_share_for(partitions)});
  std::map<KeyText, DriftedKey> drifted;
  for (const auto& [profile, other] : {std::pair(&saved, &now), std::pair(&now, &saved)}) {
    for (const HotKey& key : profile->hot_keys) {
      const auto share_in = [&](const KeyProfile& counted) {
        const HotKey* found = counted.find(key.values);
        return found == nullptr ? 0 : ratio(found->rows, counted.rows);
      };
      // The shares of keys that the user named were never known.
      const double tolerance = saved.is_assumed() ? 0 : 0.5;
      if (profile->overfills_a_partition(key) && share_in(*other) <= tolerance * share_in(*profile))
        drifted[key.values] = {key.values, describe_key(key.values, saved.key_types()), share_in(saved), share_in(now)};
    }
  }
  return {std::from_range, drifted | std::views::values};
}

std::string quarantine_frame(const Session& session, std::vector<Expr> keys, const DataHints& hints) {
  Operation operation = RepartitionQuery{std::move(keys)};
  const FrameInputs inputs(session, operation, hints);
  if (const std::string& step = inputs.frames.front().unrepeatable_step; !step.empty()) {
    throw Error(
        "each of the two results reads the input, and {} is not known to give the same rows each time; if it does, "
        "pass deterministic=True",
        step);
  }
  const KeyProfile profile = count_inputs(hints.spares_a_job() ? inputs.hinted() : inputs.counted()).front();
  std::vector<KeyText> values;
  std::vector<std::string> labels = {"NULL"};
  for (const HotKey& key : profile.hot_keys) {
    const bool is_junk = hints.hot_keys || (is_placeholder(key.values) && profile.overfills_a_partition(key));
    if (!is_junk || has_null(key.values)) continue;
    values.push_back(key.values);
    labels.push_back(describe_key(key.values, profile.key_types()));
  }
  std::vector<Term> columns;
  for (const KeyColumn& column : profile.key) columns.push_back(term::typed_sql(column.sql));
  const Term is_set_aside = term::any_of({term::any_null(columns), term::typed_sql(is_among_sql(profile.key, values))});
  session.link.build({{{step::Input{0}},
                       {.op = step::Filter{is_set_aside}, .inputs = {0}, .is_side_output = true},
                       {step::Filter{term::negated(is_set_aside)}, {0}}}});
  return fmt::format("quarantine by {}: rows with the key {} are set aside", join(profile.key_names()),
                     join(labels, " or "));
}

}  // namespace unskew
