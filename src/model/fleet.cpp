#include "model/fleet.h"

namespace unskew {

Savings& Savings::operator+=(const Savings& more) {
  time_ms += more.time_ms;
  observed_ms += more.observed_ms;
  core_hours += more.core_hours;
  unfinished_stages += more.unfinished_stages;
  for (const auto& [code, other] : more.left) {
    Left& own = left.try_emplace(code, other.reason).first->second;
    own.stages += other.stages;
    own.time_lost_ms += other.time_lost_ms;
  }
  return *this;
}

size_t Fleet::run_count() const {
  size_t count = 0;
  for (const FleetJob& job : jobs) count += job.runs.size();
  return count;
}

Savings Fleet::savings() const {
  Savings all;
  for (const FleetJob& job : jobs) all += job.savings;
  return all;
}

}  // namespace unskew
