#include "workflow/diagnose_logs.h"

#include <expected>

#include "base/parallel.h"
#include "base/text.h"
#include "diagnose/fleet.h"
#include "eventlog/read_log.h"
#include "workflow/distinct_runs.h"
#include "workflow/explain.h"

namespace unskew {
namespace {

constexpr std::string_view kHowToLog =
    "To get one, run the job with --conf spark.eventLog.enabled=true --conf spark.eventLog.dir=FOLDER and pass that "
    "folder";

/// Each holds one log in memory, and a server should not be asked for more at once.
constexpr size_t kMaxLogsAtOnce = 4;

struct Failure {
  std::string message;
  bool is_no_log = false;
  bool was_named = false;
};

template <typename Work>
std::expected<std::invoke_result_t<Work>, Failure> attempt(const Work& work) {
  try {
    return work();
  } catch (const NotAnEventLog& error) {
    return std::unexpected(Failure{error.what(), true});
  } catch (const Error& error) {
    return std::unexpected(Failure{error.what()});
  }
}

class Survey {
 public:
  Survey(const DiagnoseOptions& options, const DiagnoseCallbacks& callbacks, size_t source_count)
      : callbacks_(callbacks),
        source_count_(source_count),
        progress_(source_count == 1 ? callbacks.progress : ignore_progress),
        tracer_(options.trace, progress_) {}

  /// Reads a source's first log now. A zip's further logs wait for the source's turn, and go one by one.
  std::move_only_function<void()> prepare(const LogSource& source) {
    auto readers = attempt(source.open);
    Outcome first = readers ? Outcome() : std::unexpected(readers.error());
    if (readers && !readers->empty()) first = read(readers->front());
    if (!first) first.error().was_named = source.was_named && (!readers || readers->size() == 1);
    return [this, first = std::move(first), readers = std::move(readers).value_or(std::vector<LogReader>())] mutable {
      deliver(std::move(first));
      for (size_t i = 1; i < readers.size(); ++i) deliver(read(readers[i]));
      if (source_count_ > 1) callbacks_.progress("logs", ++sources_done_, static_cast<int64_t>(source_count_));
    };
  }

  Fleet finish(std::span<const std::string> paths) && {
    if (delivered_ == 0) {
      const auto other = std::ranges::find(failures_, false, &Failure::is_no_log);
      if (other != failures_.end()) throw Error("{}", other->message);
      if (failures_.size() == 1) throw Error("{}. {}", failures_.front().message, kHowToLog);
      throw Error("found no Spark event log in {}. {}", join(paths), kHowToLog);
    }
    Fleet fleet{.jobs = rank_jobs(std::move(runs_).take())};
    for (const Failure& failure : failures_) {
      callbacks_.warn("skipped: " + failure.message);
      fleet.skipped.push_back(failure.message);
      fleet.lacks_a_log = fleet.lacks_a_log || failure.was_named || !failure.is_no_log;
    }
    return fleet;
  }

 private:
  using Outcome = std::expected<std::vector<Diagnosis>, Failure>;

  Outcome read(const LogReader& reader) {
    return attempt([&] {
      std::vector<Diagnosis> diagnoses;
      for (Application& app : reader(progress_)) diagnoses.push_back(explain(std::move(app), tracer_));
      return diagnoses;
    });
  }

  void deliver(Outcome outcome) {
    if (!outcome) return failures_.push_back(outcome.error());
    for (Diagnosis& diagnosis : *outcome) {
      const Application& app = diagnosis.application;
      if (runs_.is_repeat(app)) {
        callbacks_.warn(fmt::format("{}: it is a copy of an earlier log, and counts once", app.source));
        continue;
      }
      for (const std::string& warning : app.warnings) callbacks_.warn(fmt::format("{}: {}", app.source, warning));
      runs_.add(app, summarize_run(diagnosis, delivered_++));
      callbacks_.diagnosed(std::move(diagnosis));
    }
  }

  const DiagnoseCallbacks& callbacks_;
  size_t source_count_;
  int64_t sources_done_ = 0;
  Progress progress_;
  KeyTracer tracer_;
  DistinctRuns runs_;
  size_t delivered_ = 0;
  std::vector<Failure> failures_;
};

}  // namespace

Fleet diagnose_logs(std::span<const std::string> paths, const DiagnoseOptions& options,
                    const DiagnoseCallbacks& callbacks) {
  const std::vector<LogSource> sources = find_log_sources(paths, options.server, callbacks.warn);
  Survey survey(options, callbacks, sources.size());
  // A Spark session answers one question at a time, over the pipe that warnings take too.
  const size_t workers = options.trace.spark != nullptr ? 1 : std::min(core_count(), kMaxLogsAtOnce);
  run_in_order(sources.size(), workers, [&](size_t i) { return survey.prepare(sources[i]); });
  return std::move(survey).finish(paths);
}

Diagnosis diagnose_one(const std::string& path, const DiagnoseOptions& options,
                       const std::function<void(std::string_view)>& warn, const Progress& progress) {
  std::optional<Diagnosis> latest;
  const auto keep = [&](Diagnosis diagnosis) {
    const Application& app = diagnosis.application;
    if (latest && (latest->application.id != app.id || latest->application.attempt == app.attempt))
      throw SeveralApplications("{} holds more than one application, such as {} and {}; name one", path,
                                latest->application.source, app.source);
    if (!latest || latest->application.start_ms < app.start_ms) latest = std::move(diagnosis);
  };
  if (diagnose_logs({&path, 1}, options, {keep, warn, progress}).lacks_a_log)
    throw SeveralApplications("{} holds more than one application, and not all can be read; name one", path);
  return std::move(latest).value_or(Diagnosis());
}

}  // namespace unskew
