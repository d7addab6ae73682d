#include "io/output_file.h"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>
#include <memory>
#include <mutex>
#include <system_error>

#include "base/error.h"

namespace unskew {
namespace {

namespace fs = std::filesystem;

/// Defers Ctrl-C while a temporary file exists. A mask would not do: a store's client has threads that lack it.
class HeldSignals {
 public:
  HeldSignals() {
    struct sigaction hold{};
    hold.sa_handler = [](int signal) { pending_ = signal; };
    hold.sa_flags = SA_RESTART;
    for (auto& [signal, previous] : actions_) ::sigaction(signal, &hold, &previous);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() {
    for (const auto& [signal, previous] : actions_) ::sigaction(signal, &previous, nullptr);
    if (const int signal = pending_.exchange(0)) static_cast<void>(std::raise(signal));
  }

 private:
  static inline std::mutex turn_;
  static inline std::atomic<int> pending_;
  std::scoped_lock<std::mutex> lock_{turn_};
  std::map<int, struct sigaction> actions_ = {{SIGINT, {}}, {SIGTERM, {}}, {SIGHUP, {}}, {SIGXFSZ, {}}};
};

using Content = std::function<void(std::ostream&)>;

std::error_code write_directly(const fs::path& path, const Content& content) {
  std::ofstream file(path, std::ios::binary);
  content(file);
  file.close();
  return file ? std::error_code() : std::error_code(errno, std::generic_category());
}

std::error_code write_and_rename(const fs::path& path, const Content& content) {
  const HeldSignals held;
  const fs::path temporary = path.parent_path() / fmt::format(".unskew-{}.tmp", ::getpid());
  const std::unique_ptr<const char, int (*)(const char*)> leftover(temporary.c_str(), ::unlink);
  std::error_code failure = write_directly(temporary, content);
  if (std::error_code absent; !failure && fs::exists(path, absent))
    fs::permissions(temporary, fs::status(path, absent).permissions(), failure);
  if (!failure) fs::rename(temporary, path, failure);
  return failure;
}

}  // namespace

void write_file(const std::string& path, const Content& content) {
  std::error_code failure;
  if (fs::is_other(path, failure)) {
    failure = write_directly(path, content);
  } else if (const fs::path target = fs::weakly_canonical(path, failure); !failure) {
    failure = write_and_rename(target, content);
  }
  if (failure) throw Error("cannot write {}: {}", path, failure.message());
}

}  // namespace unskew
