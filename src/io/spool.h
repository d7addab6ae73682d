// Bytes that wait in a nameless temporary file, and not in memory.
#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include "io/file.h"

namespace unskew {

class Spool {
 public:
  Spool();

  /// Throws Error if the disk is full.
  void append(std::string_view bytes);

  [[nodiscard]] int64_t size_bytes() const { return size_bytes_; }
  [[nodiscard]] std::string read(int64_t offset, size_t length) const;

  /// What was appended so far, under this name. It outlives the spool.
  [[nodiscard]] File as_file(std::string name) const;
  /// The same, for a C library, which must close it.
  [[nodiscard]] std::FILE* reopen() const;

 private:
  std::shared_ptr<std::FILE> file_;
  int64_t size_bytes_ = 0;
};

}  // namespace unskew
