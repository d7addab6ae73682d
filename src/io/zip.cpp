#include "io/zip.h"

#include <zip.h>

#include <algorithm>

#include "io/lookahead.h"
#include "io/spool.h"

namespace unskew {
namespace {

using Archive = std::shared_ptr<zip_t>;

class EntryStream final : public ByteStream {
 public:
  EntryStream(Archive archive, zip_uint64_t index)
      : archive_(std::move(archive)), entry_(zip_fopen_index(archive_.get(), index, 0), zip_fclose) {
    if (!entry_) throw Error("it cannot be unzipped: {}", zip_strerror(archive_.get()));
  }

  size_t read(std::span<char> buffer) override {
    const zip_int64_t filled = zip_fread(entry_.get(), buffer.data(), buffer.size());
    if (filled < 0) throw DamagedStream("its zip entry is corrupt ({})", zip_file_strerror(entry_.get()));
    return static_cast<size_t>(filled);
  }

 private:
  Archive archive_;
  std::unique_ptr<zip_file_t, decltype(&zip_fclose)> entry_;
};

/// A zip's index is at its end, so one that arrives as a stream is copied to a nameless file first.
zip_source_t* spool(Lookahead& stream) {
  Spool copy;
  for (std::string_view bytes = stream.peek(1); !bytes.empty(); bytes = stream.peek(1)) {
    copy.append(bytes);
    stream.skip(bytes.size());
  }
  return zip_source_filep_create(copy.reopen(), 0, ZIP_LENGTH_TO_END, nullptr);
}

std::vector<File> entries_of(zip_source_t* source, const std::string& path) {
  zip_t* opened = zip_open_from_source(source, ZIP_RDONLY, nullptr);
  if (opened == nullptr) {
    zip_source_free(source);
    throw Error("this zip is cut short or corrupt; download it again");
  }
  const Archive archive(opened, zip_discard);
  std::vector<File> files;
  zip_stat_t entry;
  for (zip_uint64_t index = 0; zip_stat_index(opened, index, 0, &entry) == 0; ++index) {
    const std::string name = fmt::format("/{}", entry.name);
    if (name.ends_with('/') || name.contains("/__MACOSX/") || name.substr(name.rfind('/')).starts_with("/.")) continue;
    files.push_back({.path = path + name,
                     .size_bytes = static_cast<int64_t>(entry.size),
                     .place = File::Place::elsewhere,
                     .open = [archive, index] { return std::make_unique<EntryStream>(archive, index); }});
  }
  if (files.empty()) throw EmptyZip("this zip is empty; a live Spark UI sends such a zip, a History Server a full one");
  std::ranges::sort(files, {}, &File::path);
  return files;
}

}  // namespace

std::vector<File> unzip(const File& file) {
  auto stream = std::make_unique<Lookahead>(file.open());
  const std::string_view start = stream->peek(4);
  const bool is_pipe = file.size_bytes == 0;
  if (start.starts_with("PK\3\4") || start.starts_with("PK\5\6")) {
    return entries_of(is_pipe || file.place != File::Place::disk
                          ? spool(*stream)
                          : zip_source_file_create(file.path.c_str(), 0, ZIP_LENGTH_TO_END, nullptr),
                      file.path);
  }
  if (!is_pipe || start.empty()) return {file};
  // A pipe cannot be opened again, so its one reader gets the stream that was peeked at.
  auto peeked = std::make_shared<std::unique_ptr<ByteStream>>(std::move(stream));
  return {{.path = file.path, .open = [peeked] { return std::move(*peeked); }}};
}

}  // namespace unskew
