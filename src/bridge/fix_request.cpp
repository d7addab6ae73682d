#include "bridge/fix_request.h"

#include <ranges>

#include "base/text.h"
#include "expr/typed_keys.h"
#include "model/advice_json.h"
#include "model/profile_json.h"

namespace unskew {
namespace {

std::vector<Call> read_calls(const Json& request) {
  const std::vector<std::string> calls = texts(request, "calls");
  return {std::from_range, calls | std::views::transform(parse_typed_calls) | std::views::join};
}

JoinQuery read_join(const Json& request) {
  const std::string how = request.at("how");
  const std::optional<JoinType> type = parse_join_type(how);
  if (!type) throw OptionError("how takes inner, left, right, full, semi or anti, not '{}'", how);
  JoinQuery query{.type = *type, .partitioning_is_reused = argument<bool>(request, "grouped").value_or(false)};
  for (const std::string& name : texts(request, "using"))
    query.keys.push_back({column_named(name), column_named(name)});
  query.is_using = !query.keys.empty();
  if (query.is_using) return query;
  for (const std::string& key : texts(request, "keys")) query.keys.push_back(parse_join_key(key));
  query.has_unknown_predicate = !query.keys.empty();
  return query;
}

WindowQuery read_window(const Json& request) {
  WindowQuery query{.keys = read_keys(request),
                    .order = parse_typed_order(join(texts(request, "order"))),
                    .calls = read_calls(request),
                    .top = argument<int64_t>(request, "top"),
                    .keeps_null_keys = argument<bool>(request, "keep_nulls").value_or(false)};
  query.set_frame(argument<std::string>(request, "frame").value_or(""));
  return query;
}

Operation read_operation(const Json& request) {
  const std::string name = request.at("operation");
  if (name == "join") return read_join(request);
  if (name == "aggregate") return AggregateQuery{read_keys(request), read_calls(request)};
  if (name == "window") return read_window(request);
  return RepartitionQuery{read_keys(request), request.at("write")};
}

}  // namespace

std::vector<std::string> texts(const Json& request, const char* name) {
  return argument<std::vector<std::string>>(request, name).value_or(std::vector<std::string>());
}

std::vector<Expr> read_keys(const Json& request) {
  // One string may list several, as on the command line.
  const std::vector<std::string> names = texts(request, "by");
  if (names.size() == 1) return parse_typed_keys(names.front());
  if (names.empty()) throw Error("name at least one key column");
  return {std::from_range, names | std::views::transform(parse_typed_key)};
}

DataHints read_hints(const Json& request) {
  DataHints hints{.suspects = list_at(request, "suspects", read_values),
                  .sample_fraction = argument<double>(request, "sample"),
                  .is_deterministic = argument<bool>(request, "deterministic")};
  if (const double fraction = hints.sample_fraction.value_or(1); !(fraction >= 1e-9 && fraction <= 1))
    throw OptionError("sample must be above 0 and at most 1");
  hints.profiles = list_at(request, "profiles", [](const Json& saved) {
    return saved.is_null() ? std::nullopt : std::optional(parse_profile(saved.get<std::string>()));
  });
  if (const auto plan = argument<std::string>(request, "plan")) hints.profiles.assign_range(parse_plan(*plan).profiles);
  if (request.contains("hot_keys")) hints.hot_keys = list_at(request, "hot_keys", read_values);
  if (const auto name = argument<std::string>(request, "hot_side")) {
    for (const Side side : {Side::left, Side::right, Side::both}) {
      if (equals_ignoring_case(*name, name_of(side))) hints.hot_side = side;
    }
    if (!hints.hot_side) throw OptionError("hot_side takes left, right or both, not '{}'", *name);
  }
  return hints;
}

FixRequest read_fix_options(const Json& request) {
  FixRequest fix{.is_prebuilt = request.value("prebuilt", false),
                 .is_streaming = request.at("streaming"),
                 .remedy = argument<std::string>(request, "remedy").value_or(""),
                 .hints = read_hints(request),
                 .salt_columns = texts(request, "salt_columns"),
                 .salt_count = argument<int64_t>(request, "salts"),
                 .keeps_references = argument<bool>(request, "keep_references")};
  if (const auto plan = argument<std::string>(request, "plan")) {
    fix.saved_remedy = parse_plan(*plan).remedy;
    if (fix.hints.profiles.empty()) fix.hints.hot_keys.emplace();
  }
  fix.hints.is_applied_at_once = request.value("applied", false);
  const auto budget = argument<std::string>(request, "broadcast_budget");
  try {
    fix.broadcast_budget_bytes = budget.transform(parse_bytes);
  } catch (const Error& expected) {
    throw OptionError("broadcast_budget takes {}, not '{}'", expected.what(), budget.value_or(""));
  }
  return fix;
}

FixRequest read_fix_request(const Json& request) {
  FixRequest fix = read_fix_options(request);
  fix.operation = read_operation(request);
  return fix;
}

}  // namespace unskew
