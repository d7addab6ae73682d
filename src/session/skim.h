// The commonest keys among a few of a DataFrame's rows. It is a far lighter job than a count, and tells far less.
#pragma once

#include <vector>

#include "model/key_profile.h"
#include "session/session.h"

namespace unskew {

struct Skim {
  static constexpr size_t kMaxKeys = 32;
  static constexpr int64_t kHarmlessRepeats = 4;

  int64_t seen_rows = 0;
  int64_t rows = 0;  ///< That those stand for.
  int64_t tasks = 0;
  /// Those that were asked for, and then the largest of those that were seen more often than is harmless.
  std::vector<HotKey> keys;
};

/// Of so many first rows, the share that the commonest key has. They are counted here, which is quicker for a few.
[[nodiscard]] double top_share_of_first_rows(const Session& session, const SparkFrame& frame,
                                             const std::vector<KeyColumn>& key, int64_t rows);

/// One task, which stops after so many rows.
[[nodiscard]] Skim skim_first_rows(const Session& session, const SparkFrame& frame, const std::vector<KeyColumn>& key,
                                   int64_t rows);

/// One scan of the key. It keeps every row of the `asked` keys, and of the others as many as a megabyte of the input
/// has. The frame's size must be known.
[[nodiscard]] Skim skim_sample(const Session& session, const SparkFrame& frame, const std::vector<KeyColumn>& key,
                               const std::vector<KeyText>& asked);

/// Takes the other keys to be spread evenly. The rows' sizes are unknown, so it assumes those that make a remedy most
/// likely: large in the shuffle, and small in a broadcast.
[[nodiscard]] KeyProfile rough_profile(const Session& session, const SparkFrame& frame, std::vector<KeyColumn> key,
                                       const Skim& skim);

}  // namespace unskew
