// A local file as Arrow's readers take it.
#pragma once

#include <memory>
#include <string>

#include "io/file.h"

namespace unskew {

/// Throws Error.
[[nodiscard]] std::shared_ptr<arrow::io::RandomAccessFile> map_file(const std::string& path);

}  // namespace unskew
