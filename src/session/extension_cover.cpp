#include "session/extension_cover.h"

#include <algorithm>

#include "base/text.h"
#include "expr/sql_text.h"

namespace unskew {
namespace {

bool runs_in_ranges(const Call& call, const WindowQuery& query, const SparkFrame& frame) {
  const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::contains(names, call.function);
  };
  if (is_one_of({"row_number", "rank", "dense_rank"})) return !query.order.empty();
  if (query.frame == Frame::other || call.is_distinct) return false;
  const auto is_summed_exactly = [&](const NamedType& column) {
    return frame.names(sql_name(column.name), call.arguments.front()) && column.type.is_numeric() &&
           !column.type.is_floating();
  };
  return is_one_of({"count", "min", "max"}) || (is_one_of({"sum", "avg"}) && call.arguments.size() == 1 &&
                                                std::ranges::any_of(frame.columns, is_summed_exactly));
}

}  // namespace

bool extension_covers(const Session& session, std::span<const SparkFrame> frames, const Operation& operation) {
  const Settings& settings = session.settings;
  if (!settings.extensions.contains("unskew.Extension") || !equals_ignoring_case(settings.extension_mode, "fix") ||
      !settings.adaptive)
    return false;
  if (const auto* query = std::get_if<JoinQuery>(&operation)) return query->has_plain_shuffles;
  if (const auto* query = std::get_if<RepartitionQuery>(&operation))
    return query->writes && !equals_ignoring_case(settings.extension_writes, "false");
  const auto* window = std::get_if<WindowQuery>(&operation);
  return window != nullptr && frames.front().unrepeatable_step.empty() &&
         std::ranges::all_of(window->calls,
                             [&](const Call& call) { return runs_in_ranges(call, *window, frames.front()); });
}

}  // namespace unskew
