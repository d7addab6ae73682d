// Judges remedies by their forecasts, and puts the cheapest that works first.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/advice.h"
#include "remedy/forecast.h"

namespace unskew {

/// How much a remedy asks of its user. Of those that cure the skew, the least wins, and then the fastest.
enum class Effort : uint8_t {
  setting,
  hint,
  routing,
  broadcast,
  salting,
  second_pass,
  salted_second_pass,
  only_on_request
};

struct Candidate {
  Remedy remedy;
  Effort effort = Effort::setting;
  std::optional<Forecast> forecast;
  std::string why_useless;  ///< Said if the forecast shows no gain.
};

[[nodiscard]] Candidate refused(std::string name, std::string reason);

/// Whether the largest task is so large that it is worth a remedy.
[[nodiscard]] bool is_skewed(const KeyModel& model, const Forecast& forecast);

/// `as_it_is` is named "none", and has a forecast.
[[nodiscard]] Advice rank(const KeyModel& model, std::string operation, Candidate as_it_is, bool needs_remedy,
                          std::vector<Candidate> candidates);

}  // namespace unskew
