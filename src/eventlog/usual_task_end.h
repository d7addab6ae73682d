// Four fifths of a log are the ends of tasks that succeeded, which Spark always lays out alike. Following that layout
// is several times faster than parsing it as JSON.
#pragma once

#include <optional>
#include <string_view>

#include "eventlog/events.h"

namespace unskew {

/// What the JSON parser would read from `line`, or nothing if it departs from that layout in any way.
[[nodiscard]] std::optional<event::TaskEnded> read_usual_task_end(std::string_view line);

}  // namespace unskew
