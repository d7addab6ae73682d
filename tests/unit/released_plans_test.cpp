// The plans that earlier releases saved.
#include <gtest/gtest.h>

#include "base/text.h"
#include "fixtures.h"
#include "model/advice_json.h"
#include "model/profile_json.h"

namespace unskew {
namespace {

TEST(ReleasedPlans, KeepTheirRemedyAndBothProfiles) {
  for (const std::string release : {"db4a051", "f0ae37a"}) {
    const SavedPlan saved = parse_plan(fixture(release + "/join.plan.json"));
    EXPECT_EQ(saved.remedy, "two_pass") << release;
    EXPECT_EQ(trim(to_json(saved.profiles.at(0))), trim(fixture(release + "/orders.profile.json")));
    EXPECT_EQ(trim(to_json(saved.profiles.at(1))), trim(fixture(release + "/customers.profile.json")));
  }
}

}  // namespace
}  // namespace unskew
