#include "profile/key_input.h"

#include <algorithm>
#include <mutex>

#include "spark/hash.h"

namespace unskew {
namespace {

/// A sample's error is estimated from how its groups of pieces differ.
constexpr size_t kSampleGroups = 16;
constexpr int64_t kSamplePieces = 200;
constexpr size_t kGlimpsePlaces = 16;

uint32_t draw(size_t reader, const PiecePlace& place) {
  return hash_int64(static_cast<int64_t>(place.index),
                    hash_int64(static_cast<int64_t>(place.file), hash_int32(static_cast<int64_t>(reader), kHashSeed)));
}

}  // namespace

KeyInput::KeyInput(KeyReaders readers, const Settings& settings, int64_t cores, size_t max_slices,
                   std::optional<double> sample_fraction)
    : readers_(readers), sample_fraction_(sample_fraction) {
  for (const KeyReader& reader : readers) {
    std::vector<FileExtent> extents;
    for (const TableFile& file : reader.table().files)
      extents.push_back({file.file.size_bytes, file.data.is_splittable});
    first_tasks_.push_back(first_tasks_.back() + splits_.emplace_back(extents, settings, cores).task_count());
    bytes_ += reader.table().bytes();
  }
  slice_count_ = sample_fraction ? kSampleGroups : std::clamp<size_t>(task_count(), 1, max_slices);
}

size_t KeyInput::slice_at(size_t reader, size_t file, int64_t offset) const {
  return slice_of_task(first_tasks_[reader] + splits_[reader].task_at(file, offset));
}

bool KeyInput::overlaps(size_t reader, size_t file, size_t slice) const {
  return std::ranges::any_of(splits_[reader].tasks_of(file),
                             [&](size_t task) { return slice_of_task(first_tasks_[reader] + task) == slice; });
}

Coverage KeyInput::scan(size_t workers, const Progress& progress, const SlicedSink& sink) const {
  // Small enough that all workers stay busy to the end, even on one row group.
  const int64_t piece_bytes = sample_fraction_
                                  ? std::clamp(scaled(bytes_, *sample_fraction_) / kSamplePieces, 4 * kKiB, 8 * kMiB)
                                  : std::max(kMiB, bytes_ / static_cast<int64_t>(4 * workers));
  Coverage coverage{.size_by_slice = std::vector<int64_t>(slice_count_)};
  std::mutex mutex;
  int64_t done_bytes = 0;
  for (size_t reader = 0; reader < readers_.size(); ++reader) {
    const Table& table = readers_[reader].table();
    std::vector<int64_t> reached(table.files.size());
    const auto slice_of = [&](const PiecePlace& place) {
      return sample_fraction_ ? draw(reader, place) % kSampleGroups : slice_at(reader, place.file, place.offset);
    };
    const auto choose = [&](const PiecePlace& place) {
      const std::scoped_lock lock(mutex);
      const int64_t file_bytes = table.files[place.file].file.size_bytes;
      const int64_t position =
          place.count > 0
              ? scaled(file_bytes, ratio(static_cast<int64_t>(place.index + 1), static_cast<int64_t>(place.count)))
              : std::min(file_bytes, place.offset + place.size);
      done_bytes += position - std::exchange(reached[place.file], position);
      progress(table.paths.front(), done_bytes, bytes_);

      coverage.whole_size += place.size;
      if (draw(reader, place) >= sample_fraction_.value_or(1) * 0x1p32) return PieceChoice::skip;
      coverage.size_by_slice[slice_of(place)] += place.size;
      ++coverage.piece_count;
      return PieceChoice::read;
    };
    readers_[reader].read({.piece_bytes = piece_bytes, .may_group = true, .workers = workers, .choose = choose},
                          [&](const Batch& batch, const PiecePlace& place) {
                            sink(batch, place.worker, slice_of(place));
                            return true;
                          });
  }
  return coverage;
}

void KeyInput::glimpse(int64_t rows, size_t workers, const SlicedSink& sink) const {
  for (const KeyReader& reader : readers_) {
    const size_t files = reader.table().files.size();
    const size_t file_stride = std::max<size_t>(1, files / kGlimpsePlaces);
    const size_t places_in_file = std::max<size_t>(1, kGlimpsePlaces / std::max<size_t>(1, files));
    const auto choose = [&](const PiecePlace& place) {
      if (place.count == 0) return place.index < places_in_file ? PieceChoice::read : PieceChoice::skip_rest_of_file;
      return place.index % std::max<size_t>(1, place.count / places_in_file) == 0 ? PieceChoice::read
                                                                                  : PieceChoice::skip;
    };
    const size_t rows_in_place = rows / kGlimpsePlaces;
    std::vector<size_t> rows_taken(workers);
    reader.read({.piece_bytes = std::max(kMiB, bytes_ / static_cast<int64_t>(kGlimpsePlaces)),
                 .workers = workers,
                 .wants_file = [&](size_t file) { return file % file_stride == 0; },
                 .choose =
                     [&](const PiecePlace& place) {
                       rows_taken[place.worker] = 0;
                       return choose(place);
                     }},
                [&](const Batch& batch, const PiecePlace& place) {
                  Batch part{.rows = std::min(batch.rows, rows_in_place - rows_taken[place.worker])};
                  for (const Column& column : batch.columns) part.columns.push_back(column.slice(0, part.rows));
                  sink(part, place.worker, 0);
                  return (rows_taken[place.worker] += part.rows) < rows_in_place;
                });
  }
}

}  // namespace unskew
