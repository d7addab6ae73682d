#include "eventlog/line_chunks.h"

#include <algorithm>
#include <cstring>

namespace unskew {
namespace {

/// Small enough to stay in a core's cache from being read until it has been parsed.
constexpr size_t kChunkBytes = 256 * kKiB;

}  // namespace

bool LineChunks::fill(std::string& buffer, size_t& filled) {
  if (!stream_) stream_.emplace(parts_[part_].open());
  for (bool has_line = false; !has_line || filled < kChunkBytes;) {
    if (filled > kMaxLineBytes) throw Error("it has a line longer than the limit of {}", format_bytes(kMaxLineBytes));
    buffer.resize(std::max(buffer.size(), filled + kChunkBytes + kChunkPadding));
    const size_t added = stream_->read({buffer.data() + filled, kChunkBytes});
    if (added == 0) return false;
    has_line = has_line || std::string_view(buffer).substr(filled, added).contains('\n');
    filled += added;
  }
  return true;
}

std::optional<Chunk> LineChunks::next(std::string& buffer) {
  if (part_ == parts_.size()) return std::nullopt;
  size_t filled = unfinished_line_.size();
  buffer.resize(std::max(buffer.size(), filled + kChunkPadding));
  unfinished_line_.copy(buffer.data(), filled);

  Chunk chunk{.part = part_};
  bool goes_on = false;
  try {
    goes_on = fill(buffer, filled);
  } catch (const DamagedStream& damage) {
    chunk.damage = damage.what();
  } catch (const Error& error) {
    const std::string& path = parts_[part_].path;
    part_ = parts_.size();
    throw Error("{}: {}", path, error.what());
  }

  const std::string_view text(buffer.data(), filled);
  const auto* last_break = static_cast<const char*>(::memrchr(buffer.data(), '\n', filled));
  chunk.lines = goes_on ? text.substr(0, last_break + 1 - buffer.data()) : text;
  unfinished_line_ = text.substr(chunk.lines.size());
  if (!goes_on) {
    finished_bytes_ = consumed_bytes();
    stream_.reset();
    ++part_;
  }
  return chunk;
}

}  // namespace unskew
