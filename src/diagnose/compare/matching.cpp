#include "diagnose/compare/matching.h"

#include <algorithm>
#include <deque>
#include <ranges>

namespace unskew {
namespace {

constexpr double kMinLikeness = 0.3;
/// Each kind is weighed against this many of the other run's, around the same place.
constexpr size_t kReach = 300;

/// The parts of one run that have the same features, as those of a loop do.
struct FeatureKind {
  const Features* features;
  std::deque<size_t> unpaired;
};

std::vector<FeatureKind> kinds_of(std::span<const Features> parts) {
  std::vector<FeatureKind> kinds;
  std::map<Features, size_t> position_of_kind;
  for (size_t i = 0; i < parts.size(); ++i) {
    const auto [entry, is_new] = position_of_kind.try_emplace(parts[i], kinds.size());
    if (is_new) kinds.push_back({&parts[i]});
    kinds[entry->second].unpaired.push_back(i);
  }
  return kinds;
}

/// The weighted Jaccard index.
double likeness(const Features& a, const Features& b) {
  double shared = 0;
  double all = 0;
  for (const auto& [name, weight] : a) (b.contains(name) ? shared : all) += weight;
  for (const auto& [name, weight] : b) all += weight;
  return all == 0 ? 1 : shared / all;
}

}  // namespace

std::vector<Match> match_by_features(std::span<const Features> before, std::span<const Features> after) {
  std::vector<FeatureKind> old_kinds = kinds_of(before);
  std::vector<FeatureKind> new_kinds = kinds_of(after);
  struct Candidate {
    double likeness;
    size_t old_kind, new_kind;
  };
  std::vector<Candidate> candidates;
  for (size_t i = 0; i < old_kinds.size(); ++i) {
    const size_t middle = i * new_kinds.size() / old_kinds.size();
    for (size_t j = middle - std::min(middle, kReach); j < std::min(new_kinds.size(), middle + kReach); ++j) {
      const double alike = likeness(*old_kinds[i].features, *new_kinds[j].features);
      if (alike >= kMinLikeness) candidates.push_back({alike, i, j});
    }
  }
  std::ranges::stable_sort(candidates, std::greater{}, &Candidate::likeness);

  std::vector<Match> matches;
  for (const Candidate& candidate : candidates) {
    std::deque<size_t>& olds = old_kinds[candidate.old_kind].unpaired;
    std::deque<size_t>& news = new_kinds[candidate.new_kind].unpaired;
    for (; !olds.empty() && !news.empty(); olds.pop_front(), news.pop_front())
      matches.push_back({olds.front(), news.front()});
  }
  for (const FeatureKind& kind : old_kinds) {
    for (const size_t index : kind.unpaired) matches.push_back({.before = index});
  }
  for (const FeatureKind& kind : new_kinds) {
    for (const size_t index : kind.unpaired) matches.push_back({.after = index});
  }
  std::ranges::sort(matches, {},
                    [](const Match& match) { return std::tuple(!match.before, match.before, match.after); });
  return matches;
}

}  // namespace unskew
