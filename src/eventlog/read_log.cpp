// Workers take turns at reading and decompressing a chunk, parse their chunks side by side, and hand the events over
// in the order of the log. Memory holds a chunk for each worker and never the log.
#include "eventlog/read_log.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <thread>

#include "base/parallel.h"
#include "base/text.h"
#include "eventlog/application_builder.h"
#include "eventlog/event_parser.h"
#include "eventlog/line_chunks.h"

namespace unskew {
namespace {

/// More would only queue for the reader.
constexpr size_t kMaxWorkers = 8;

/// A file whose first megabyte of lines has no event is not read to its end to make sure.
constexpr size_t kMaxLeadingJunkBytes = kMiB;

/// Another worker's turn is usually over sooner than a thread could fall asleep and be woken.
std::unique_lock<std::mutex> await_turn(std::mutex& mutex) {
  constexpr int kTries = 500;
  std::unique_lock turn(mutex, std::defer_lock);
  for (int tries = 0; tries < kTries && !turn.try_lock(); ++tries) std::this_thread::yield();
  if (!turn.owns_lock()) turn.lock();
  return turn;
}

struct ParsedChunk {
  size_t part = 0, bytes = 0;
  int64_t line_count = 0;
  std::vector<event::Any> events;
  std::vector<int64_t> bad_lines;  ///< Counted from 1 within the chunk.
  bool ends_mid_line = false;
  bool has_events = false;
  std::string damage;
};

ParsedChunk parse_chunk(const Chunk& chunk, EventParser& parser) {
  ParsedChunk parsed{.part = chunk.part, .bytes = chunk.lines.size(), .damage = chunk.damage};
  constexpr size_t kUsualEventBytes = 4 * kKiB;
  parsed.events.reserve(chunk.lines.size() / kUsualEventBytes);
  for (std::string_view rest = chunk.lines; !rest.empty();) {
    const size_t end = rest.find('\n');
    std::string_view line = trim(rest.substr(0, end));
    rest.remove_prefix(end == std::string_view::npos ? rest.size() : end + 1);
    ++parsed.line_count;
    consume_prefix(line, kByteOrderMark);
    if (line.empty()) continue;
    if (auto event = parser.parse(line)) {
      parsed.has_events = true;
      if (!std::holds_alternative<event::Other>(*event)) parsed.events.push_back(std::move(*event));
    } else if (end == std::string_view::npos) {
      parsed.ends_mid_line = true;
    } else {
      parsed.bad_lines.push_back(parsed.line_count);
    }
  }
  return parsed;
}

/// Receives parsed chunks in any order and applies them in the right one.
class Assembler {
 public:
  explicit Assembler(const LogFiles& log) : log_(log), warnings_(log.warnings) {}

  void deliver(size_t sequence, ParsedChunk chunk) {
    waiting_.emplace(sequence, std::move(chunk));
    while (auto next = waiting_.extract(next_sequence_)) {
      apply(next.mapped());
      ++next_sequence_;
    }
  }

  std::vector<Application> finish() && {
    if (!has_events_) refuse();
    close_part();
    applications_.push_back(std::move(builder_).finish());
    for (Application& app : applications_) {
      app.source = log_.source;
      app.warnings.insert(app.warnings.begin(), warnings_.begin(), warnings_.end());
    }
    return std::move(applications_);
  }

 private:
  static constexpr size_t kMaxListedLines = 5;

  struct Part {
    size_t index = 0;
    int64_t lines = 0, bad_line_count = 0;
    std::vector<int64_t> first_bad_lines;
    std::string damage;
  };

  void apply(ParsedChunk& chunk) {
    if (chunk.part != part_.index) {
      close_part();
      part_ = {.index = chunk.part};
    }
    for (const int64_t line : chunk.bad_lines) {
      if (part_.first_bad_lines.size() < kMaxListedLines) part_.first_bad_lines.push_back(part_.lines + line);
    }
    part_.bad_line_count += std::ssize(chunk.bad_lines);
    part_.lines += chunk.line_count;
    part_.damage = chunk.damage.empty() && chunk.ends_mid_line ? "it ends in the middle of a line" : chunk.damage;
    if (!chunk.damage.empty()) first_damage_ = chunk.damage;
    if (chunk.ends_mid_line) --part_.lines;

    has_events_ = has_events_ || chunk.has_events;
    bytes_ += chunk.bytes;
    if (!has_events_ && bytes_ > kMaxLeadingJunkBytes) refuse();
    for (event::Any& event : chunk.events) {
      if (builder_.is_superseded_by(event)) applications_.push_back(std::exchange(builder_, {}).finish());
      builder_.add(std::move(event));
    }
  }

  void close_part() {
    const std::string part = log_.parts.size() == 1 ? "" : fmt::format("{}: ", log_.parts[part_.index].name());
    if (part_.bad_line_count > 0) {
      warnings_.push_back(fmt::format("{}skipped {} with no readable event (line {}{})", part,
                                      counted(part_.bad_line_count, "line"), fmt::join(part_.first_bad_lines, ", "),
                                      part_.bad_line_count > std::ssize(part_.first_bad_lines) ? ", ..." : ""));
    }
    if (!part_.damage.empty()) {
      warnings_.push_back(fmt::format("{}{}, so everything after line {} is lost", part, part_.damage, part_.lines));
    }
  }

  [[noreturn]] void refuse() const {
    if (!first_damage_.empty()) throw NotAnEventLog("{} holds no whole event: {}", log_.source, first_damage_);
    if (bytes_ == 0) throw NotAnEventLog("{} is empty, so it is not a Spark event log yet", log_.source);
    throw NotAnEventLog("{} is not a Spark event log, which has one JSON event on each line, in UTF-8", log_.source);
  }

  const LogFiles& log_;
  std::map<size_t, ParsedChunk> waiting_;
  size_t next_sequence_ = 0;
  size_t bytes_ = 0;
  bool has_events_ = false;
  Part part_;
  std::string first_damage_;
  std::vector<std::string> warnings_;
  ApplicationBuilder builder_;
  std::vector<Application> applications_;
};

}  // namespace

std::vector<Application> read_log(const LogFiles& log, const Progress& progress) {
  int64_t total_bytes = 0;
  for (const File& part : log.parts) total_bytes += part.size_bytes;

  LineChunks chunks(log.parts);
  size_t chunks_read = 0;
  std::mutex reading;
  Assembler assembler(log);
  std::mutex assembling;

  run_workers(std::min(core_count(), kMaxWorkers), [&](size_t /*worker*/, const std::stop_token& stop) {
    EventParser parser;
    std::string buffer;
    while (!stop.stop_requested()) {
      std::unique_lock turn = await_turn(reading);
      const std::optional<Chunk> chunk = chunks.next(buffer);
      if (!chunk) return;
      const size_t sequence = chunks_read++;
      progress(log.source, chunks.consumed_bytes(), total_bytes);
      turn.unlock();

      ParsedChunk parsed;
      try {
        parsed = parse_chunk(*chunk, parser);
      } catch (const Error& error) {
        throw Error("{}: {}", log.parts[chunk->part].path, error.what());
      }
      turn = await_turn(assembling);
      assembler.deliver(sequence, std::move(parsed));
    }
  });
  return std::move(assembler).finish();
}

}  // namespace unskew
