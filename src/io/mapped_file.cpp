#include "io/mapped_file.h"

#include <arrow/io/file.h>

#include "io/arrow_status.h"

namespace unskew {

std::shared_ptr<arrow::io::RandomAccessFile> map_file(const std::string& path) {
  return unwrap(arrow::io::MemoryMappedFile::Open(path, arrow::io::FileMode::READ));
}

}  // namespace unskew
