// What a running Spark session tells of itself and of a DataFrame, without a job.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "session/spark_link.h"
#include "spark/settings.h"

namespace unskew {

struct Session {
  explicit Session(SparkLink& spark);

  SparkLink& link;
  Settings settings;
  int64_t cores = kAssumedCores;
  bool is_local = false;
  std::optional<int64_t> memory_bytes;  ///< Of the driver or of an executor, whichever has less.
};

struct SparkFrame {
  SparkFrame(const Session& session, Probe source);

  Probe rows;
  std::vector<NamedType> columns;
  std::optional<int64_t> estimated_bytes;
  /// The step, such as "rand", that may give other rows each time it runs. Empty if there is none.
  std::string unrepeatable_step;
  /// Those that a salt must not hash, because they may change when a task runs again or cannot be named.
  std::vector<std::string> unstable_columns;

  NameMatcher names;
  bool has_join = false;
  bool is_scan = false;      ///< Only projections and filters follow its files.
  bool is_filtered = false;  ///< Then `estimated_bytes` may be far too high, and its first rows may be long in coming.

  /// Takes the user's word on whether it gives the same rows each time.
  void declare_deterministic(bool is_deterministic);
};

/// Null if no column has that name, or if several have. A name in the same letter case wins.
[[nodiscard]] const NamedType* find_column(const std::vector<NamedType>& columns, std::string_view name,
                                           NameMatcher names = {});

/// Throws an Error that lists the columns.
[[nodiscard]] const NamedType& require_column(const std::vector<NamedType>& columns, std::string_view name,
                                              NameMatcher names = {});

/// The names that several columns share, so that no expression can name them.
[[nodiscard]] std::vector<std::string> ambiguous_names(const std::vector<NamedType>& columns, NameMatcher names);

}  // namespace unskew
