// Fetches a few rows of a DataFrame, for what a profile says beyond its counts.
#pragma once

#include <string>

#include "model/key_profile.h"
#include "session/session.h"

namespace unskew {

/// Adds the rows' sizes and the salt columns. Spark reads only as many partitions as it takes to find the rows.
void add_row_shape(const Session& session, const SparkFrame& frame, KeyProfile& profile);

/// Adds how the hot keys' rows are spread over `column`. It takes a scan of its own.
void add_order(const Session& session, const SparkFrame& frame, const std::string& column, KeyProfile& profile);

}  // namespace unskew
