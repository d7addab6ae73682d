// From a saved profile or plan to its report, and to the remedies that rest on it.
#include "fuzz.h"
#include "model/advice_json.h"
#include "model/profile_json.h"
#include "remedy/plan.h"
#include "report/advice_page.h"
#include "report/profile_page.h"

void unskew::fuzz(const std::string& input) {
  std::vector<KeyProfile> profiles;
  tolerating_errors([&] { profiles = parse_plan(input).profiles; });
  tolerating_errors([&] { profiles = {parse_profile(input)}; });
  for (const KeyProfile& profile : profiles) {
    static_cast<void>(render_part(Medium::markdown, [&](Page& page) { write_profile(profile, page); }));
    std::vector<Expr> keys;
    JoinQuery join{.type = JoinType::inner};
    for (const KeyColumn& column : profile.key) {
      keys.push_back(column_named(column.name));
      join.keys.push_back({keys.back(), keys.back(), column.type, column.type});
    }
    const WindowQuery window{.keys = keys, .order = parse_typed_order("n"), .calls = parse_typed_calls("rank()")};
    for (const Operation& operation : std::vector<Operation>{join, window, RepartitionQuery{keys}}) {
      tolerating_errors([&] {
        PlanOptions options;
        options.settings.shuffle_partitions = std::ssize(profile.partition_rows);
        const Advice advice = plan(operation, std::vector(operation.index() == 0 ? 2 : 1, profile), options);
        static_cast<void>(
            render_part(Medium::plain, [&](Page& page) { write_advice(advice, advice.remedies.front(), page); }));
      });
    }
  }
}
