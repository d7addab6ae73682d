// The remedies that one call in a running session must not apply, although they could be pasted.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "model/advice.h"
#include "session/session.h"

namespace unskew {

/// The most memory that a broadcast may take in this session.
[[nodiscard]] int64_t broadcast_budget(const Session& session);

/// Rejects what is unsafe for these frames and, unless it is the `named` remedy, what must be asked for.
void apply_session_limits(const Session& session, std::span<const SparkFrame> frames, std::string_view named,
                          Advice& advice);

/// Rejects the remedies after which the inputs' aliases and columns cannot be named, but for `excepted`.
void keep_references(Advice& advice, const std::string& excepted);

}  // namespace unskew
