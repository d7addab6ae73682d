// The JSON parser is the oracle.
#include "eventlog/usual_task_end.h"

#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <bit>
#include <random>
#include <sstream>

#include "eventlog/event_parser.h"
#include "eventlog/line_chunks.h"
#include "fixtures.h"

namespace unskew {
namespace {

std::string describe(const event::TaskEnded& end) {
  const Task& task = end.task;
  const auto metrics = std::bit_cast<std::array<int64_t, sizeof(TaskMetrics) / sizeof(int64_t)>>(task.metrics);
  std::vector<std::pair<MetricId, int64_t>> updates;
  updates.reserve(task.updates.size());
  for (const auto [id, value] : task.updates) updates.emplace_back(id, value);
  return fmt::format("{}", std::tuple(end.stage, end.attempt, end.executor.id, end.executor.host, task.id,
                                      task.partition, task.outcome == Outcome::succeeded, task.speculative,
                                      task.launch_ms, task.finish_ms, metrics, updates, task.failure));
}

/// A space after the opening brace turns every shortcut off.
std::optional<event::Any> parse_as_json(const std::string& line) {
  const std::string padded = "{ " + line.substr(1) + std::string(kChunkPadding, ' ');
  return EventParser().parse(std::string_view(padded).substr(0, line.size() + 1));
}

std::vector<std::string> task_ends(const std::string& scenario, const std::string& spark = "spark-4.1") {
  std::vector<std::string> ends;
  std::istringstream log(scenario_log(scenario, spark));
  for (std::string line; std::getline(log, line);) {
    if (line.contains("SparkListenerTaskEnd")) ends.push_back(line);
  }
  return ends;
}

TEST(UsualTaskEnd, ReadsEverySuccessAsTheJsonParserDoesAndLeavesTheRest) {
  for (const char* spark : kRecordedSparks) {
    for (const char* scenario : {"full_join", "partitioned_write", "one_retry", "slow_executor", "cancelled"}) {
      const std::vector<std::string> lines = task_ends(scenario, spark);
      ASSERT_FALSE(lines.empty());
      for (const std::string& line : lines) {
        const auto parsed = std::get<event::TaskEnded>(parse_as_json(line).value_or(event::Other()));
        const std::string expected = parsed.task.outcome == Outcome::succeeded ? describe(parsed) : "left";
        ASSERT_EQ(read_usual_task_end(line).transform(describe).value_or("left"), expected) << line;
      }
    }
  }
}

TEST(UsualTaskEnd, TellsEachNumberFromTheOthers) {
  const std::string recorded = task_ends("full_join").back();
  std::string line;
  for (size_t i = 0; i < recorded.size(); ++i) {
    line += recorded.substr(i - (i > 0 ? 1 : 0), 2) == ":0" ? std::to_string(i) : recorded.substr(i, 1);
  }
  EXPECT_EQ(read_usual_task_end(line).transform(describe),
            describe(std::get<event::TaskEnded>(parse_as_json(line).value_or(event::Other()))));
}

TEST(UsualTaskEnd, LeavesALineThatIsCutOrRunsIntoTheNext) {
  const std::string line = task_ends("full_join").back();
  for (size_t cut = 1; cut < line.size(); ++cut) {
    EXPECT_FALSE(read_usual_task_end(line.substr(0, cut))) << cut;
    EXPECT_FALSE(read_usual_task_end(line.substr(0, cut) + line)) << cut;
  }
}

TEST(UsualTaskEnd, NeverReadsAChangedLineOtherwiseThanTheJsonParser) {
  const std::string recorded = task_ends("full_join").back();
  const std::array pieces = {"", "-", "9999999999999999", ".5", "e3", " ", "\\\"", "\\u0041", "é", "}", "{", ",", "\""};
  std::mt19937 random(1);  // NOLINT(*-random-generator-seed, cert-*): a failure must be repeatable.
  int compared = 0;
  for (int round = 0; round < 20'000; ++round) {
    std::string line = recorded;
    const size_t place = 1 + (random() % (line.size() - 2));
    const size_t dropped = random() % 2;
    line.replace(place, dropped, pieces.at(random() % pieces.size()));
    const auto usual = read_usual_task_end(line);
    const auto parsed = usual ? parse_as_json(line) : std::nullopt;
    if (!usual || !parsed) continue;
    ASSERT_EQ(describe(*usual), describe(std::get<event::TaskEnded>(*parsed))) << line;
    ++compared;
  }
  EXPECT_GT(compared, 1'000);
}

}  // namespace
}  // namespace unskew
