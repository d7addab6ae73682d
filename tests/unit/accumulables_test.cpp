#include "eventlog/accumulables.h"

#include <gtest/gtest.h>

namespace unskew {
namespace {

TEST(Accumulables, OnlyPlainUnusedEntriesAreDropped) {
  const std::string used = R"({"ID":1,"Name":"records read","Update":"5"},)";
  const std::string unused = R"({"ID":2,"Name":"records read later","Update":"5"},)";
  const std::string late_update = R"({"ID":1,"Name":"records read","Value":"9","Update":"5"},)";
  const std::string nameless = R"({"ID":3,"Update":"5"},)";
  const std::string braced = R"({"ID":4,"Name":"a},{\"ID\":b","Update":"5"},)";
  const std::string spaced = R"({"ID": 5, "Name": "duration"}, )";
  const std::pair<std::string, std::string> cases[] = {
      {unused + used + unused, used},
      {R"({"ID":1,"Name":"records read","Update":"5","Value":"9"},)", used},
      {late_update, late_update},
      {nameless + unused, nameless},
      {unused + braced + unused, braced + unused},
      {spaced + unused, spaced + unused},
  };
  const auto line = [](const std::string& entries) { return R"({"Accumulables":[)" + entries + R"({"ID":9}]})"; };
  for (const auto& [given, kept] : cases) {
    std::string thinned;
    drop_unused_accumulables(line(given), thinned);
    EXPECT_EQ(thinned, line(kept));
  }
}

TEST(Accumulables, OnlyFlatUnusedObjectsAreEmptied) {
  std::string thinned;
  drop_unused_accumulables(R"({"Task Executor Metrics":{"a":1},"Push Based Shuffle":{"b":{"c":2}}})", thinned);
  EXPECT_EQ(thinned, R"({"Task Executor Metrics":{},"Push Based Shuffle":{"b":{"c":2}}})");
}

}  // namespace
}  // namespace unskew
