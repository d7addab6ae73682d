#include "spark/settings.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "spark/summary.h"

namespace unskew {
namespace {

TEST(Settings, ReadsSizesAsSparkDoes) {
  const std::pair<const char*, int64_t> cases[] = {{"64m", 64 * kMiB}, {"64MB", 64 * kMiB}, {"64 MiB", 64 * kMiB},
                                                   {" 1g ", kGiB},     {"10b", 10},         {"-1", -1}};
  for (const auto& [text, bytes] : cases) {
    Settings settings;
    settings.set(conf::kAdvisorySize, text);
    EXPECT_EQ(settings.advisory_bytes, bytes) << text;
  }
  for (const char* text : {"", "m", "1.5g", "64 apples"})
    EXPECT_THROW(Settings().set(conf::kAdvisorySize, text), Error) << text;
}

TEST(Settings, DefaultsFollowTheVersion) {
  EXPECT_FALSE(Settings({3, 1}).adaptive);
  EXPECT_TRUE(Settings({3, 2}).adaptive);
  EXPECT_FALSE(Settings({3, 5}).ansi);
  EXPECT_TRUE(Settings({4, 0}).ansi);
  EXPECT_EQ(parse_spark_version("3.10.1-amzn-0"), (SparkVersion{3, 10}));
}

TEST(Summary, TakesElementsWithoutInterpolating) {
  EXPECT_EQ(summarize({40, 10, 30, 20}), (Summary{10, 20, 30, 40, 40}));
  EXPECT_EQ(summarize({7}), (Summary{7, 7, 7, 7, 7}));
}

}  // namespace
}  // namespace unskew
