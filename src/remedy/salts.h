// Gives each hot key as many salts as it needs, and chooses salts that Spark's hash sends to distinct, light
// partitions.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "model/rewrite.h"
#include "remedy/key_model.h"

namespace unskew {

/// Into how many pieces each input's rows of a key are cut. Each piece of one input meets every piece of the other.
using Ways = std::array<int64_t, 2>;

/// Keys that share one list of salts. The largest keys have a group each, so that hundreds make a short expression.
struct SaltGroup {
  std::vector<const ModelKey*> keys;
  Ways ways = {1, 1};
  std::vector<int64_t> salts;  ///< One for each cell of the grid, row by row. Ascending, and never the cold keys' 0.
};

class Salts {
 public:
  /// Salts the keys for which `ways_of` gives more than one cell.
  Salts(const KeyModel& model, const std::function<Ways(const ModelKey&)>& ways_of, bool is_one_group = false);

  [[nodiscard]] const std::vector<SaltGroup>& groups() const { return groups_; }
  [[nodiscard]] std::vector<const ModelKey*> keys() const;
  [[nodiscard]] bool divides(size_t input) const;
  [[nodiscard]] int64_t most_cells() const;

  /// Calls `visit(key, partition, parts)` for each cell of each listed key, salted or not, with the part of each
  /// input's rows that goes there.
  void for_each_cell(const std::function<void(const ModelKey&, int64_t, std::array<double, 2>)>& visit) const;

  /// An input's salt or, if the other input is divided, the array of salts that each row must meet.
  [[nodiscard]] Term salt(size_t input, const std::vector<Term>& key) const;

 private:
  void place();

  const KeyModel& model_;
  std::vector<SaltGroup> groups_;
};

/// The pieces of the target size that `load` makes, or the user's own count. At most one for each partition.
[[nodiscard]] int64_t ways_for(const KeyModel& model, double load);

/// The part of a key's rows that the fullest of `ways` pieces gets: more than its share, if rows are identical.
[[nodiscard]] double fullest_part(const KeyModel& model, size_t input, const KeyShare& share, int64_t ways);

/// Why an input's rows cannot be salted. Empty if they can.
[[nodiscard]] std::string salt_obstacle(const InputModel& input);

}  // namespace unskew
