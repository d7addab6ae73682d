// Counts a key of a DataFrame in one Spark job, of which only a bounded summary reaches the driver.
#pragma once

#include <optional>
#include <vector>

#include "expr/expr.h"
#include "model/key_profile.h"
#include "session/session.h"

namespace unskew {

struct CountOptions {
  int64_t partitions = 200;
  double min_share = kDefaultMinShare;
  /// 1 counts every row. Without it, each task counts its first few thousand rows and then ever fewer.
  std::optional<double> sample_fraction;
  std::vector<KeyText> also_count;  ///< Exactly, even in a sample.
  bool keeps_runners_up = false;    ///< Whether the next largest keys are listed among the other keys.
};

/// The keys' names and types. Throws Error for one that the frame lacks.
[[nodiscard]] std::vector<KeyColumn> describe_keys(const Session& session, const SparkFrame& frame,
                                                   const std::vector<Expr>& keys);

/// The profile lacks what it would say of whole rows.
[[nodiscard]] KeyProfile count_frame(const Session& session, const SparkFrame& frame, std::vector<KeyColumn> key,
                                     const CountOptions& options);

/// `pattern` for each column of the key, with its alias k0, k1, ... for {0} and its SQL for {1}.
[[nodiscard]] std::vector<std::string> for_each_key_part(const std::vector<KeyColumn>& key, std::string_view pattern);

/// SQL that tells whether a row has one of these keys.
[[nodiscard]] std::string is_among_sql(const std::vector<KeyColumn>& key, const std::vector<KeyText>& values);

/// Values travel as the hexadecimal digits of their text, since that need not be UTF-8.
[[nodiscard]] std::optional<std::string> decode_cell(const std::optional<std::string>& digits);

}  // namespace unskew
