// Every remedy for a window. Each lives in the file of its name.
#pragma once

#include <string>

#include "remedy/group_model.h"
#include "remedy/ranking.h"

namespace unskew::window_remedy {

[[nodiscard]] Candidate route_nulls(const GroupModel& model, const WindowQuery& query);
[[nodiscard]] Candidate two_stage(const GroupModel& model, const WindowQuery& query);
[[nodiscard]] Candidate join_back(const GroupModel& model, const WindowQuery& query);
[[nodiscard]] Candidate order_ranges(const GroupModel& model, const WindowQuery& query);

// window.cpp: what they share with the query as it is.

[[nodiscard]] bool is_rank(const Call& call);

/// `function` over the window that the query gives `call`, by the key and `salt` if there is one.
[[nodiscard]] Term over_window(Term function, const GroupModel& model, const WindowQuery& query, const Call& call,
                               const std::string& salt = {});

/// The query's window on `rows`.
StepId add_window(const GroupModel& model, const WindowQuery& query, StepId rows, RewriteBuilder& rewrite,
                  const std::string& salt = {});

/// How many rows of a key WindowGroupLimit lets out of each map task. Nothing if Spark does not apply it.
[[nodiscard]] std::optional<double> group_limit(const WindowQuery& query, const Settings& settings);

}  // namespace unskew::window_remedy
