#include "spark/summary.h"

#include <algorithm>
#include <cstddef>

namespace unskew {

Summary summarize(std::vector<int64_t> values) {
  if (values.empty()) return {};
  // Most metrics of most stages are all zero.
  if (!std::ranges::is_sorted(values)) std::ranges::sort(values);
  const size_t n = values.size();
  return {.min = values.front(),
          .p25 = values[n / 4],
          .median = values[n / 2],
          .p75 = values[3 * n / 4],
          .max = values.back()};
}

int64_t median_of(std::vector<int64_t> values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace unskew
