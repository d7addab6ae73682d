// An operation that shuffles one input by a key: an aggregation, a window or a repartition.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/query.h"
#include "remedy/forecast.h"
#include "remedy/key_model.h"
#include "remedy/rewrite_builder.h"
#include "remedy/salts.h"
#include "remedy/shuffle_model.h"

namespace unskew {

struct GroupModel : KeyModel {
  /// Throws Error for a key that is not plain columns.
  GroupModel(const std::vector<Expr>& key_exprs, const KeyProfile& profile, const PlanOptions& plan_options);

  std::vector<std::string> key_columns;

  [[nodiscard]] const InputModel& input() const { return inputs.front(); }
  [[nodiscard]] double map_tasks() const;
  [[nodiscard]] double unlisted_keys() const;
  /// The keys that overfill a task. If none does, the largest, so that a remedy can still be asked for.
  [[nodiscard]] std::vector<const ModelKey*> hot_keys() const;
  [[nodiscard]] std::vector<Term> key_terms() const { return term::columns(key_columns); }
  [[nodiscard]] Term has_key_among(std::span<const ModelKey* const> some) const;
  [[nodiscard]] Salts salt_hot_keys() const;

  /// The unlisted keys and those that `is_kept` accepts, when each map task sends at most `limit` rows of a key.
  [[nodiscard]] ShuffledRows shuffle(const std::function<bool(const ModelKey&)>& is_kept,
                                     std::optional<double> limit = {}, bool is_salted = false) const;

  /// Adds the tasks that write and read a shuffle, and returns how many read it.
  int64_t add_tasks(const ShuffledRows& rows, Forecast& forecast, const std::vector<bool>& is_apart = {}) const;

  /// Fills in the types of the calls' arguments. Throws Error for an unknown column.
  void resolve(std::vector<Call>& calls) const;
  /// Throws an Error that lists the columns.
  [[nodiscard]] const NamedType& column(std::string_view name) const;
};

inline bool every_key(const ModelKey& /*key*/) { return true; }

}  // namespace unskew
