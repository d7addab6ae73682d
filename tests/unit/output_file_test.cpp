#include "io/output_file.h"

#include <gtest/gtest.h>

#include <csignal>
#include <filesystem>
#include <latch>
#include <ostream>
#include <thread>

namespace unskew {
namespace {

void write_while_another_thread_is_told_to_end(const std::string& path) {
  std::latch is_writing(1);
  std::jthread bystander([&] {
    is_writing.wait();
    static_cast<void>(std::raise(SIGTERM));
  });
  write_file(path, [&](std::ostream& file) {
    file << "first half, " << std::flush;
    is_writing.count_down();
    bystander.join();
    file << "second half";
  });
}

TEST(OutputFileDeathTest, ASignalToAnyThreadWaitsForTheWholeFile) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const std::string path = testing::TempDir() + "unskew-interrupted-report";
  std::filesystem::remove(path);
  EXPECT_EXIT(write_while_another_thread_is_told_to_end(path), testing::KilledBySignal(SIGTERM), "");
  EXPECT_EQ(std::filesystem::file_size(path), std::string_view("first half, second half").size());
}

}  // namespace
}  // namespace unskew
