// Cuts one side's rows of each hot key into pieces, and gives each piece a copy of the other side's rows of that key.
// A grid cuts both sides. Every matching pair of rows still meets exactly once, whichever keys are hot in the data.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "remedy/join/join_forecast.h"
#include "remedy/join/remedies.h"
#include "remedy/salts.h"

namespace unskew::join_remedy {
namespace {

/// The side to cut: the heavier, unless the key's load is mostly its output, which cutting either side divides.
std::optional<Side> side_to_divide(const JoinModel& model, const ModelKey& key) {
  const Side heavier = model.heavier_side(key);
  if (can_divide(model.query.type, heavier)) return heavier;
  const bool explodes = model.load(key) > 2 * key.most_rows();
  return explodes && can_divide(model.query.type, opposite(heavier)) ? std::optional(opposite(heavier)) : std::nullopt;
}

int64_t cells_for(const JoinModel& model, const ModelKey& key) {
  return ways_for(model, std::max(model.load(key), model.target_rows + 1));
}

/// On few cores AQE packs many partitions into each task, by their bytes. Hot rows compress well, so a task with a
/// whole cell has more rows than the others. A small cell in every partition evens them out, if its copies cost next to
/// nothing.
bool should_fill_every_partition(const JoinModel& model, const ModelKey& key, Side divided) {
  constexpr int64_t kMaxListedSalts = 200;
  const Settings& settings = model.options.settings;
  const auto partitions = static_cast<double>(model.partitions);
  const double mean_rows = (model.inputs[0].rows + model.inputs[1].rows) / partitions;
  const double copies = key.on[index_of(opposite(divided))].rows * partitions;
  return !model.options.salt_count && model.partitions <= kMaxListedSalts && settings.adaptive && settings.coalesce &&
         model.target_rows > 10 * mean_rows && model.load(key) > model.target_rows &&
         100 * copies < key.on[index_of(divided)].rows;
}

/// Copies are fewest when each side is cut in proportion to its rows.
Ways grid_for(const JoinModel& model, const ModelKey& key) {
  const auto cells = static_cast<double>(std::max<int64_t>(4, cells_for(model, key)));
  const double left = std::clamp(std::round(std::sqrt(cells * key.on[0].rows / std::max(1.0, key.on[1].rows))), 2.0,
                                 std::floor(cells / 2));
  return {scaled(1, left), scaled(1, cells / left)};
}

bool is_hot_on_both(const JoinModel& model, const ModelKey& key) {
  const double fewer_rows = std::min(key.on[0].rows, key.on[1].rows);
  // The copies that cutting one side alone would make of the other.
  const double copies = fewer_rows * static_cast<double>(cells_for(model, key));
  return key.can_match && fewer_rows > 1 && (copies > key.most_rows() / 2 || fewer_rows > model.target_rows / 2);
}

/// AQE would pack cells again that are small in bytes but large in output.
bool must_pin(const JoinModel& model, const Salts& salts) {
  return std::ranges::any_of(
      salts.keys(), [&](const ModelKey* key) { return model.load(*key) > 2 * (key->on[0].rows + key->on[1].rows); });
}

Rewrite write(const JoinModel& model, const Salts& salts, bool is_pinned) {
  RewriteBuilder rewrite = model.new_rewrite();
  const std::array names = salt_names(model, rewrite);
  std::array<StepId, 2> sides{};
  for (const Side side : kSides) {
    const size_t i = index_of(side);
    sides[i] =
        rewrite.add(step::AddColumn{{names[i], salts.salt(i, model.key_terms(side))}, salts.divides(1 - i)}, {i});
    if (is_pinned) {
      std::vector<std::string> columns = model.plain_key_of(side);
      columns.push_back(names[i]);
      sides[i] = rewrite.add(step::Repartition{model.partitions, std::move(columns)}, {sides[i]});
    }
    std::string comment = salts.divides(i) ? "Each hot row picks a salt by a hash of its own columns; other rows get 0."
                                           : "Each hot row is copied once for every salt of its key.";
    if (salts.divides(0) && salts.divides(1))
      comment = "Each hot row picks a line of the grid, and is copied to every cell on it.";
    rewrite.name(sides[i], fmt::format("{}_salted", name_of(side)), std::move(comment));
  }
  join_on_salt(model, sides, names, rewrite);
  return std::move(rewrite).finish();
}

Candidate build(const JoinModel& model, const std::string& name, const Salts& salts) {
  std::vector<std::string> columns;
  for (const size_t input : {0, 1}) {
    if (!salts.divides(input)) continue;
    if (std::string why = salt_obstacle(model.inputs[input]); !why.empty()) return refused(name, std::move(why));
    for (const std::string& column : model.inputs[input].salt_columns) {
      if (!std::ranges::contains(columns, column)) columns.push_back(column);
    }
  }
  const std::vector<const ModelKey*> keys = salts.keys();
  Remedy remedy{
      .name = name,
      .reason = fmt::format("a hash of {} spreads {} over {}{} partitions", join(columns), the_hot_keys(keys.size()),
                            keys.size() > 1 ? "up to " : "", std::min(salts.most_cells(), model.partitions)),
      .hot_keys = values_of(keys)};
  const bool explodes = must_pin(model, salts);
  const bool is_pinned = explodes && !model.plain_key_of(Side::left).empty();
  if (explodes) {
    double output_rows = 0;
    for (const ModelKey* key : keys) output_rows += model.output_rows(*key, key->on[0].rows, key->on[1].rows);
    remedy.caveats.push_back(fmt::format("the join still {} {} {} for {}, which no salt removes",
                                         model.query.has_predicate() ? "tests" : "puts out",
                                         format_count(scaled(1, output_rows)),
                                         model.query.has_predicate() ? "pairs" : "rows", the_hot_keys(keys.size())));
  }
  remedy.rewrite = write(model, salts, is_pinned);

  JoinShuffle shuffle(model, /*is_salted=*/true);
  salts.for_each_cell(
      [&](const ModelKey& key, int64_t partition, std::array<double, 2> parts) { shuffle.add(key, partition, parts); });
  const size_t divided = salts.divides(0) ? 0 : 1;
  const bool is_identical = fullest_part(model, divided, keys.front()->on[divided], kMaxSalts) > 0.5;
  return {std::move(remedy), Effort::salting, shuffle.forecast(model.options.settings, is_pinned),
          is_identical ? "most of the hot key's rows are identical, so no hash can spread them" : ""};
}

}  // namespace

std::array<std::string, 2> salt_names(const JoinModel& model, const RewriteBuilder& rewrite) {
  if (model.query.is_using) return {rewrite.helper("salt"), rewrite.helper("salt")};
  return {rewrite.helper("left_salt"), rewrite.helper("right_salt")};
}

StepId join_on_salt(const JoinModel& model, std::array<StepId, 2> sides, const std::array<std::string, 2>& salts,
                    RewriteBuilder& rewrite) {
  step::Join join = model.plain_join();
  join.dropped = {salts[0]};
  if (model.query.is_using) {
    join.using_columns.push_back(salts[0]);
  } else {
    join.equalities.push_back({term::column(salts[0]), term::column(salts[1])});
    join.dropped.push_back(salts[1]);
  }
  return rewrite.add(std::move(join), {sides[0], sides[1]});
}

Candidate salt(const JoinModel& model) {
  if (model.query.type == JoinType::full_outer) {
    return refused("salt",
                   "a full outer join keeps both sides' unmatched rows, so copies of them would show in the result");
  }
  const Salts salts(model, [&](const ModelKey& key) {
    Ways ways = {1, 1};
    if (const auto side = side_to_divide(model, key); side && model.is_hot(key))
      ways[index_of(*side)] = should_fill_every_partition(model, key, *side) ? model.partitions : cells_for(model, key);
    return ways;
  });
  if (!salts.groups().empty()) return build(model, "salt", salts);
  if (model.keys.empty() || !model.is_hot(model.keys.front())) return refused("salt", "there is no hot key to name");
  const Side hot = model.heavier_side(model.keys.front());
  return refused(
      "salt",
      fmt::format("cutting the {} side means copying the {} side, whose copies would show in the result of a {}",
                  name_of(hot), name_of(opposite(hot)), describe(model.query.type)));
}

Candidate salt_grid(const JoinModel& model) {
  if (model.query.type != JoinType::inner)
    return refused("salt_grid", "it copies both sides, which only an inner join allows");
  const auto needs_grid = [&](const ModelKey& key) { return model.is_hot(key) && is_hot_on_both(model, key); };
  if (std::ranges::none_of(model.keys, needs_grid)) return refused("salt_grid", "no key is hot on both sides");
  return build(model, "salt_grid", Salts(model, [&](const ModelKey& key) {
                 if (needs_grid(key)) return grid_for(model, key);
                 Ways ways = {1, 1};
                 if (model.is_hot(key)) ways[index_of(model.heavier_side(key))] = cells_for(model, key);
                 return ways;
               }));
}

}  // namespace unskew::join_remedy
