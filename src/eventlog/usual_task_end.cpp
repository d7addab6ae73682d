#include "eventlog/usual_task_end.h"

#include <algorithm>
#include <limits>

#include "eventlog/accumulables.h"

namespace unskew {
namespace {

/// Walks along a line. Once the line has departed from what was expected, every further step fails too.
class Cursor {
 public:
  explicit Cursor(std::string_view line) : rest_(line) {}

  bool take(std::string_view wanted) {
    if (!rest_.starts_with(wanted)) return false;
    rest_.remove_prefix(wanted.size());
    return true;
  }

  void expect(std::string_view wanted) {
    if (!take(wanted)) give_up();
  }

  int64_t amount(std::string_view opening, int64_t most = event::kMaxAmount) {
    expect(opening);
    return value_of(digits(), most);
  }

  int32_t index(std::string_view opening) { return static_cast<int32_t>(amount(opening, event::kMaxIndex)); }

  /// A number that nothing needs, and that not every version of Spark writes.
  void pass(std::string_view opening) {
    if (take(opening)) digits();
  }

  std::string_view digits() {
    const std::string_view found = take_while([](char c) { return c >= '0' && c <= '9'; });
    if (found.empty() || found.size() > std::numeric_limits<int64_t>::digits10) give_up();
    return has_failed_ ? "" : found;
  }

  int64_t value_of(std::string_view number, int64_t most = event::kMaxAmount) {
    int64_t value = 0;
    for (const char digit : number) value = (10 * value) + (digit - '0');
    if (value > most) give_up();
    return value;
  }

  /// As far as the closing quote, or whatever would need decoding.
  std::string_view plain_text() {
    return take_while([](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; });
  }

  std::string_view up_to_closing_brace() { return advance(std::min(rest_.find('}'), rest_.size())); }

  void pass_flat_object(std::string_view opening) {
    if (!take(opening)) return;
    if (up_to_closing_brace().contains('{')) give_up();
    expect("}");
  }

  void give_up() {
    has_failed_ = true;
    advance(rest_.size());
  }

  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] bool has_failed() const { return has_failed_; }

 private:
  std::string_view take_while(const auto& fits) {
    return advance(std::ranges::find_if_not(rest_, fits) - rest_.begin());
  }

  std::string_view advance(size_t bytes) {
    const std::string_view passed(rest_.begin(), rest_.begin() + bytes);
    rest_.remove_prefix(bytes);
    return passed;
  }

  std::string_view rest_;
  bool has_failed_ = false;
};

std::vector<MetricUpdate> read_accumulables(Cursor& at) {
  thread_local std::vector<MetricUpdate> updates;  // So that each task allocates once, and no more than it needs.
  updates.clear();
  do {
    Cursor entry(at.up_to_closing_brace());
    at.expect("}");
    entry.expect(R"({"ID":)");
    const std::string_view id = entry.digits();
    entry.expect(R"(,"Name":")");
    if (is_task_metric(entry.rest())) {
      entry.plain_text();
      updates.push_back({entry.value_of(id), entry.amount(R"(","Update":")")});
      entry.expect(R"(",)");
    }
    if (entry.has_failed()) at.give_up();
  } while (at.take(","));
  return updates;
}

void read_task_info(Cursor& at, event::TaskEnded& end) {
  Task& task = end.task;
  task.id = at.amount(R"({"Task ID":)");
  task.partition = at.index(R"(,"Index":)");
  at.pass(R"(,"Attempt":)");
  if (at.take(R"(,"Partition ID":)")) task.partition = at.index("");
  task.launch_ms = at.amount(R"(,"Launch Time":)");
  at.expect(R"(,"Executor ID":")");
  end.executor.id = at.plain_text();
  at.expect(R"(","Host":")");
  end.executor.host = at.plain_text();
  at.expect(R"(","Locality":")");
  at.plain_text();
  at.expect(R"(","Speculative":false)");
  at.pass(R"(,"Getting Result Time":)");
  task.finish_ms = std::max(task.launch_ms, at.amount(R"(,"Finish Time":)"));
  at.expect(R"(,"Failed":false,"Killed":false,"Accumulables":[)");
  task.updates = read_accumulables(at);
  at.expect("]}");
}

void read_task_metrics(Cursor& at, TaskMetrics& m) {
  at.amount(R"({"Executor Deserialize Time":)");
  at.pass(R"(,"Executor Deserialize CPU Time":)");
  m.run_time_ms = at.amount(R"(,"Executor Run Time":)");
  m.cpu_time_ms = at.amount(R"(,"Executor CPU Time":)") / event::kNanosPerMilli;
  at.pass(R"(,"Peak Execution Memory":)");
  at.pass(R"(,"Peak On Heap Execution Memory":)");
  at.pass(R"(,"Peak Off Heap Execution Memory":)");
  at.pass(R"(,"Result Size":)");
  m.gc_time_ms = at.amount(R"(,"JVM GC Time":)");
  at.pass(R"(,"Result Serialization Time":)");
  m.memory_spill_bytes = at.amount(R"(,"Memory Bytes Spilled":)");
  m.disk_spill_bytes = at.amount(R"(,"Disk Bytes Spilled":)");

  at.amount(R"(,"Shuffle Read Metrics":{"Remote Blocks Fetched":)");
  at.pass(R"(,"Local Blocks Fetched":)");
  m.fetch_wait_ms = at.amount(R"(,"Fetch Wait Time":)");
  m.shuffle_read_bytes = at.amount(R"(,"Remote Bytes Read":)");
  at.pass(R"(,"Remote Bytes Read To Disk":)");
  m.shuffle_read_bytes += at.amount(R"(,"Local Bytes Read":)");
  m.shuffle_read_records = at.amount(R"(,"Total Records Read":)");
  at.pass(R"(,"Remote Requests Duration":)");
  at.pass_flat_object(R"(,"Push Based Shuffle":{)");

  m.shuffle_write_bytes = at.amount(R"(},"Shuffle Write Metrics":{"Shuffle Bytes Written":)");
  at.pass(R"(,"Shuffle Write Time":)");
  m.shuffle_write_records = at.amount(R"(,"Shuffle Records Written":)");
  m.input_bytes = at.amount(R"(},"Input Metrics":{"Bytes Read":)");
  m.input_records = at.amount(R"(,"Records Read":)");
  m.output_bytes = at.amount(R"(},"Output Metrics":{"Bytes Written":)");
  m.output_records = at.amount(R"(,"Records Written":)");
  at.expect(R"(},"Updated Blocks":[]})");
}

}  // namespace

// Flattened, so that the cursor stays in registers and each literal is compared in place.
[[gnu::flatten]] std::optional<event::TaskEnded> read_usual_task_end(std::string_view line) {
  Cursor at(line);
  event::TaskEnded end;
  end.stage = at.index(R"({"Event":"SparkListenerTaskEnd","Stage ID":)");
  end.attempt = at.index(R"(,"Stage Attempt ID":)");
  at.expect(R"(,"Task Type":")");
  at.plain_text();
  at.expect(R"(","Task End Reason":{"Reason":"Success"},"Task Info":)");
  read_task_info(at, end);
  at.pass_flat_object(R"(,"Task Executor Metrics":{)");
  at.expect(R"(,"Task Metrics":)");
  read_task_metrics(at, end.task.metrics);
  at.expect("}");
  if (at.has_failed() || !at.rest().empty()) return std::nullopt;
  return end;
}

}  // namespace unskew
