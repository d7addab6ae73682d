// libFuzzer's entry point. Error is how bad input should end, so any other exception is a fault.
#pragma once

#include <cstdint>
#include <string>

#include "base/error.h"

namespace unskew {

/// Each fuzzer defines it.
void fuzz(const std::string& input);

/// So that one refusal does not hide the steps after it.
void tolerating_errors(const auto& step) {
  try {
    step();
  } catch (const Error&) {
    return;
  }
}

}  // namespace unskew

// NOLINTNEXTLINE(misc-definitions-in-headers): each fuzzer is one source file.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  unskew::tolerating_errors([&] { unskew::fuzz(std::string(data, size)); });
  return 0;
}
