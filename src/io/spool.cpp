#include "io/spool.h"

#include <unistd.h>

#include <system_error>

#include "base/environment.h"
#include "base/error.h"

namespace unskew {
namespace {

[[noreturn]] void fail() {
  throw Error("cannot keep a temporary file: {}; TMPDIR chooses their folder", std::generic_category().message(errno));
}

class SpoolStream final : public ByteStream {
 public:
  explicit SpoolStream(std::shared_ptr<std::FILE> file) : file_(std::move(file)) {}

  size_t read(std::span<char> buffer) override {
    const ssize_t filled = ::pread(::fileno(file_.get()), buffer.data(), buffer.size(), offset_);
    if (filled < 0) fail();
    offset_ += filled;
    return static_cast<size_t>(filled);
  }

 private:
  std::shared_ptr<std::FILE> file_;
  int64_t offset_ = 0;
};

}  // namespace

Spool::Spool() {
  const std::string_view folder = environment("TMPDIR");
  std::string name = fmt::format("{}/unskew-XXXXXX", folder.empty() ? "/tmp" : folder);
  const int descriptor = ::mkstemp(name.data());
  if (descriptor < 0) fail();
  std::FILE* file = ::fdopen(descriptor, "w+b");
  if (file == nullptr) fail();
  file_.reset(file, std::fclose);
  ::unlink(name.c_str());
}

void Spool::append(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size() || std::fflush(file_.get()) != 0) fail();
  size_bytes_ += std::ssize(bytes);
}

std::string Spool::read(int64_t offset, size_t length) const {
  std::string bytes(length, '\0');
  if (::pread(::fileno(file_.get()), bytes.data(), length, offset) != std::ssize(bytes)) fail();
  return bytes;
}

std::FILE* Spool::reopen() const {
  std::FILE* copy = ::fdopen(::dup(::fileno(file_.get())), "rb");
  if (copy == nullptr) fail();
  return copy;
}

File Spool::as_file(std::string name) const {
  return {.path = std::move(name), .size_bytes = size_bytes_, .place = File::Place::elsewhere, .open = [file = file_] {
            return std::make_unique<SpoolStream>(file);
          }};
}

}  // namespace unskew
