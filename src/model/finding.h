// What a diagnosis says about one stage.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/advice.h"
#include "model/application.h"
#include "model/query.h"
#include "model/shuffled_side.h"
#include "spark/join_type.h"

namespace unskew {

enum class Cause : uint8_t {
  // Skew that the values of a key cause, and that therefore grows with the data.
  hot_key,
  join_explosion,
  too_few_keys,
  uneven_write,
  // Other data skew.
  uneven_input,
  uneven_arrays,
  imbalance,
  // Not data skew.
  gc,
  slow_executor,
  fetch_wait,
  retry,
  slow_task,
  unfinished,
  // Skew that Spark dealt with.
  split_by_aqe,
  split_by_extension,
  absorbed,
};

[[nodiscard]] constexpr bool is_key_skew(Cause cause) { return cause <= Cause::uneven_write; }
[[nodiscard]] constexpr bool is_data_skew(Cause cause) { return cause <= Cause::imbalance; }
[[nodiscard]] constexpr bool is_handled(Cause cause) { return cause >= Cause::split_by_aqe; }

enum class Severity : uint8_t { info, warning, critical };
enum class Operator : uint8_t { join, aggregate, window, repartition, sort, write, scan, explode, other };

/// Where in the query a finding lies.
struct Site {
  Operator op = Operator::other;
  std::optional<JoinType> join_type;
  std::vector<std::string> key_columns;
  std::optional<Side> side;
  std::vector<std::string> tables;  ///< What feeds the skewed side.
  NodeId join = kNoNode;
  std::optional<size_t> input;  ///< Which of the stage's shuffle inputs carries the load.
};

/// "inner join on customer_id, left side (orders)". Empty if nothing is known of it.
[[nodiscard]] std::string describe(const Site& site);

/// What a stage mainly does, whether or not it has a finding.
struct StageSite {
  Site site;
  const Plan* plan = nullptr;
  NodeId node = kNoNode;
};

/// One reason why adaptive execution left the skew alone.
struct AqeObstacle {
  std::string_view reason;  ///< A stable code, such as "full_outer_join".
  std::string message;
  std::vector<std::string> settings;  ///< The KEY=VALUE pairs that remove the obstacle, if any do.
};

/// Advice with no forecast behind it.
struct Suggestion {
  std::string text;
  std::vector<std::string> settings;  ///< KEY=VALUE.
  std::string code;                   ///< PySpark.
  std::string sql;
};

/// What unskew's Spark extension makes of a finding.
struct Outlook {
  enum class Verdict : uint8_t {
    // By its own records.
    would_cure,
    skipped,
    // By the plan and the tasks.
    likely,
    likely_from_history,  ///< From the second run on.
    unlikely,
    unknown,  ///< It depends on what no log shows.
  };

  Verdict verdict = Verdict::unlikely;
  std::string code, reason;          ///< Why it would not, or did not. Empty if it would.
  std::vector<std::string> options;  ///< Of spark-submit, with which it would.
  int64_t gain_ms = 0;               ///< By how much the stage would then end sooner, on the same cores.
  bool by_history = false;
  bool failed_to_load = false;

  [[nodiscard]] bool is_recorded() const { return verdict <= Verdict::skipped; }
};

struct Finding {
  int32_t stage = 0, attempt = 0;
  Cause cause = Cause::hot_key;
  Severity severity = Severity::info;
  bool unfinished = false;  ///< The stage never completed, so `time_lost_ms` is a lower bound.
  int64_t time_lost_ms = 0;
  std::string headline;  ///< Continues "stage 14 ...".
  std::string evidence;  ///< The figures that the verdict rests on.
  std::string advice;
  std::optional<int32_t> task;  ///< The partition number of the slowest task, as the Spark UI's "Index".
  Site site;
  std::vector<AqeObstacle> aqe;
  size_t plan = 0;                        ///< Among its query's plans.
  NodeId culprit = kNoNode;               ///< The operator to blame, in that plan.
  std::vector<int32_t> cancelled_stages;  ///< Those that Spark stopped because this one failed.

  // Of a finding that a key causes.
  std::vector<ShuffledSide> inputs;  ///< Left and right for a join, and otherwise one.
  int64_t stage_tasks = 0;
  int64_t output_rows = 0, stage_output_rows = 0;  ///< Of an exploding join: in its slow task, and in all.
  std::vector<BlamedKey> hot_keys;
  std::string key_note;  ///< Why the keys are not all confirmed.
  std::optional<Operation> operation;
  std::vector<std::string> hints;       ///< What the plan shows beside the remedies.
  std::vector<std::string> code_notes;  ///< What to know of any remedy's code.
  std::optional<Advice> fix;
  std::optional<Suggestion> suggestion;  ///< In the place of `fix`.
  std::string how_to_fix;  ///< A call or a command that counts the hot values, if the code of `fix` waits for them.
  std::optional<Outlook> extension;  ///< Of data skew.
  std::string key_query;             ///< Spark SQL that finds them, if they could not be counted here.

  // Of an uneven input.
  std::vector<ScanMetadata> scans;
  std::vector<OversizedFile> files;

  [[nodiscard]] bool has_cure() const { return extension && extension->code.empty(); }
};

struct Diagnosis {
  Application application;
  std::vector<Finding> findings;  ///< Unfinished stages first, then by time lost.
};

[[nodiscard]] std::string_view name_of(Cause cause);
[[nodiscard]] std::string_view name_of(Severity severity);
[[nodiscard]] std::string_view name_of(Operator op);
[[nodiscard]] std::string_view name_of(Outlook::Verdict verdict);
[[nodiscard]] std::string_view name_of(Evidence evidence);

}  // namespace unskew
