#include "diagnose/fleet.h"

#include <gtest/gtest.h>

namespace unskew {
namespace {

TEST(Fleet, StagesThatWaitSideBySideLoseNoMoreThanTheRunTook) {
  Diagnosis diagnosis;
  const Outlook curable{.gain_ms = 40'000};
  const Outlook incurable{.code = "one_group"};
  for (const Outlook& outlook : {curable, incurable}) {
    Stage& stage = diagnosis.application.stages.emplace_back();
    stage.id = static_cast<int32_t>(diagnosis.findings.size());
    stage.start_ms = 1'000;
    stage.end_ms = 61'000;
    stage.cores = 60;
    Finding& finding = diagnosis.findings.emplace_back();
    finding.cause = Cause::hot_key;
    finding.stage = stage.id;
    finding.time_lost_ms = 50'000;
    finding.extension = outlook;
  }

  const FleetRun run = summarize_run(diagnosis, 0);
  EXPECT_EQ(run.time_lost_ms, 60'000);
  EXPECT_DOUBLE_EQ(run.core_hours_lost, 1);
  EXPECT_EQ(run.savings.time_ms, 24'000);
  EXPECT_DOUBLE_EQ(run.savings.core_hours, 0.4);
  EXPECT_EQ(run.savings.left.at("one_group").time_lost_ms, 30'000);
}

}  // namespace
}  // namespace unskew
