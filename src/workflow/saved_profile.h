// Loads a profile that was saved, to stand in for the data.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "expr/expr.h"
#include "model/key_profile.h"

namespace unskew {

/// Nothing if `path` is not a saved profile. Throws Error if it is a damaged or a redacted one.
[[nodiscard]] std::optional<KeyProfile> load_profile(const std::string& path);

/// Throws Error unless the profile that was saved at `path` is of these keys.
void require_key(const KeyProfile& profile, const std::vector<Expr>& keys, const std::string& path);

}  // namespace unskew
