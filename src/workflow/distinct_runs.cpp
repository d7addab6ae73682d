#include "workflow/distinct_runs.h"

namespace unskew {

bool DistinctRuns::is_repeat(const Application& app) const {
  const auto known = copies_.find(identity_of(app));
  return known != copies_.end() && known->second.extent.is_whole && extent_of(app).is_whole;
}

void DistinctRuns::add(const Application& app, FleetRun run) {
  const auto known = copies_.find(identity_of(app));
  if (known == copies_.end()) {
    if (!app.id.empty()) copies_[identity_of(app)] = {extent_of(app), runs_.size()};
    runs_.push_back(std::move(run));
  } else if (Copy& copy = known->second; extent_of(app) > copy.extent) {
    copy.extent = extent_of(app);
    runs_[copy.position] = std::move(run);
  }
}

}  // namespace unskew
