// A look at the first rows of a join's sides, which often shows that they need not be counted.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/key_profile.h"
#include "model/query.h"
#include "session/session.h"

namespace unskew {

/// Why the join may be left to AQE, if the first rows show that. `keys` are those of `sides`, in the types that Spark
/// hashes. It runs no job for sides that are small, of unknown size, or more than a scan.
[[nodiscard]] std::optional<std::string> glance(const Session& session, const JoinQuery& query,
                                                std::span<const SparkFrame> sides,
                                                std::span<const std::vector<KeyColumn>> keys);

}  // namespace unskew
