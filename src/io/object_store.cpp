#include "io/object_store.h"

#include <arrow/buffer.h>
#include <arrow/filesystem/filesystem.h>
#include <arrow/filesystem/s3fs.h>
#include <arrow/io/interfaces.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>

#include "base/text.h"
#include "base/units.h"
#include "io/arrow_status.h"
#include "io/trust_store.h"

namespace unskew {
namespace {

/// A bucket, a container or a name node.
struct Store {
  std::shared_ptr<arrow::fs::FileSystem> system;
  std::string address;  ///< As it was given: "s3a://lake".
  std::string root;     ///< What the file system calls it: "lake".
};

Store connect(const std::string& address) {
  constexpr auto kSchemes = std::to_array<std::string_view>({"s3", "gs", "abfs", "abfss", "hdfs"});
  const size_t mark = address.find("://");
  std::string scheme = to_lower(address.substr(0, mark));
  const std::string authority = address.substr(mark + 3);
  if (scheme == "s3a" || scheme == "s3n") scheme = "s3";
  if (!std::ranges::contains(kSchemes, scheme))
    throw Error("{}:// cannot be read; s3, s3a, gs, abfs, abfss and hdfs can", scheme);
  // Arrow would take a secret or another endpoint from there, and a log is no source for either.
  if (authority.contains('?') || (authority.contains('@') && authority.find(':') < authority.find('@')))
    throw Error("an address must hold no credentials or options; set them in the environment");

  Store store{.address = address};
  store.system = unwrap(arrow::fs::FileSystemFromUri(fmt::format("{}://{}/", scheme, authority), &store.root));
  if (store.root.ends_with('/')) store.root.pop_back();
  return store;
}

class Stores {
 public:
  static Stores& all() {
    static Stores stores;
    return stores;
  }

  void disconnect() {
    const std::scoped_lock lock(mutex_);
    known_.clear();
    static_cast<void>(arrow::fs::EnsureS3Finalized());
  }

  const Store& at(const std::string& address) {
    const std::scoped_lock lock(mutex_);
    if (known_.empty()) check(arrow::fs::Initialize({.tls_ca_file_path = trusted_certificates()}));
    const auto found = known_.find(address);
    return found != known_.end() ? found->second : known_.emplace(address, connect(address)).first->second;
  }

 private:
  std::mutex mutex_;
  std::map<std::string, Store> known_;
};

/// The store, and the path in it. As in Hadoop, the path is not percent-encoded.
std::pair<const Store&, std::string> locate(std::string_view uri) {
  const size_t slash = std::min(uri.find('/', uri.find("://") + 3), uri.size());
  const Store& store = Stores::all().at(std::string(uri.substr(0, slash)));
  while (uri.size() > slash && uri.ends_with('/')) uri.remove_suffix(1);
  const std::string path = store.root + std::string(uri.substr(slash));
  return {store, path.empty() ? "/" : path};
}

/// Asks for little at first, since many readers want only a file's start.
class ObjectStream final : public ByteStream {
 public:
  explicit ObjectStream(std::shared_ptr<arrow::io::RandomAccessFile> object) : object_(std::move(object)) {}

  size_t read(std::span<char> buffer) override {
    if (unread_.empty()) {
      block_ = unwrap(object_->Read(block_bytes_));
      unread_ = std::string_view(*block_);
      block_bytes_ = std::min(16 * block_bytes_, 16 * kMiB);
    }
    const size_t filled = unread_.copy(buffer.data(), buffer.size());
    unread_.remove_prefix(filled);
    return filled;
  }

 private:
  std::shared_ptr<arrow::io::RandomAccessFile> object_;
  std::shared_ptr<arrow::Buffer> block_;
  std::string_view unread_;
  int64_t block_bytes_ = 4 * kKiB;
};

File file_of(const Store& store, const arrow::fs::FileInfo& info) {
  const auto open = [&store, info] { return unwrap(store.system->OpenInputFile(info)); };
  // HDFS answers with whole addresses.
  const std::string& path = info.path();
  return {.path = is_remote(path) ? path : store.address + path.substr(store.root.size()),
          .size_bytes = info.size(),
          .place = File::Place::object_store,
          .open = [open] { return std::make_unique<ObjectStream>(open()); },
          .open_ranges = open};
}

}  // namespace

std::vector<File> list_objects(const std::string& uri) {
  const auto [store, path] = locate(uri);
  try {
    const arrow::fs::FileInfo info = unwrap(store.system->GetFileInfo(path));
    if (info.IsFile()) return {file_of(store, info)};
    if (!info.IsDirectory()) throw Error("no such object or folder");
    arrow::fs::FileSelector below;
    below.base_dir = path;
    below.recursive = true;
    std::vector<File> files;
    for (const arrow::fs::FileInfo& entry : unwrap(store.system->GetFileInfo(below))) {
      // HDFS puts its own address before the path.
      const std::string_view name = std::string_view(entry.path()).substr(entry.path().find(path) + path.size());
      if (entry.IsFile() && !name.contains("/.")) files.push_back(file_of(store, entry));
    }
    return files;
  } catch (const Error& error) {
    throw Error("{}: {}", uri, error.what());
  }
}

void disconnect_object_stores() { Stores::all().disconnect(); }

bool is_remote_folder(const std::string& uri) {
  const auto [store, path] = locate(uri);
  return store.system->GetFileInfo(path).ValueOr({}).IsDirectory();
}

}  // namespace unskew
