// Advice, on a page.
#pragma once

#include <string>
#include <vector>

#include "model/advice.h"
#include "report/page.h"

namespace unskew {

/// Every remedy with its prediction.
void write_remedies(const Advice& advice, const Remedy& chosen, Page& out);

/// The same, and the code of `chosen`.
void write_advice(const Advice& advice, const Remedy& chosen, Page& out);

/// The best remedy alone, as the end of a finding.
void write_fix(const Advice& advice, std::span<const Listing> code, Page& out);

/// The best remedy and why, for a log.
[[nodiscard]] std::string to_line(const Advice& advice);

/// The tasks of the query as it is and, unless `chosen` leaves it so, with that remedy.
[[nodiscard]] std::vector<Histogram> predicted_histograms(const Advice& advice, const Remedy& chosen);

}  // namespace unskew
