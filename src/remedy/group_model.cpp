#include "remedy/group_model.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "base/error.h"
#include "base/text.h"
#include "expr/sql_text.h"
#include "expr/typed_keys.h"

namespace unskew {
namespace {

std::vector<KeyPart> parts_of(const KeyProfile& profile) {
  return {std::from_range, profile.key | std::views::transform([](const KeyColumn& column) {
                             return KeyPart{column.type, column.type};
                           })};
}

/// The expected rows of a key that are left if each of `tasks` map tasks keeps at most `limit` of them.
double rows_within_limit(double rows, double tasks, double limit) {
  const double mean = rows / tasks;
  if (mean > (10 * limit) + 10 || limit > 100) return tasks * std::min(mean, limit);
  // A task's share is Poisson, and it keeps an n-th row if it has at least n.
  double kept = 0;
  double exactly = std::exp(-mean);
  double at_least = 1;
  for (int n = 1; n <= limit; ++n) {
    at_least -= exactly;
    exactly *= mean / n;
    kept += at_least;
  }
  return tasks * kept;
}

bool is_plain_name(std::string_view sql) {
  return sql.starts_with('`') ? sql.ends_with('`') && split_typed(sql, " ").size() == 1 : sql_name(sql) == sql;
}

}  // namespace

GroupModel::GroupModel(const std::vector<Expr>& key_exprs, const KeyProfile& profile, const PlanOptions& plan_options)
    : KeyModel(std::array{&profile}, parts_of(profile), plan_options) {
  for (const Expr& expr : key_exprs) {
    if (expr.kind != Expr::Kind::column)
      throw Error("the key {} is not a plain column; add it as a column first", write_sql(term::given(expr)));
    key_columns.push_back(expr.text);
  }
}

double GroupModel::map_tasks() const {
  return std::ranges::fold_left(input().splits, 0.0,
                                [](double tasks, Split split) { return tasks + static_cast<double>(split.tasks); });
}

double GroupModel::unlisted_keys() const {
  const double rows = std::reduce(input().unlisted_rows.begin(), input().unlisted_rows.end());
  const auto distinct =
      static_cast<double>(input().profile->distinct_keys.value_or(input().profile->rows) - std::ssize(keys));
  return std::min(rows, std::max(1.0, distinct));
}

std::vector<const ModelKey*> GroupModel::hot_keys() const {
  std::vector<const ModelKey*> hot;
  for (const ModelKey& listed : keys | std::views::take(kMaxNamedKeys)) {
    if (listed.can_be_singled_out() && (listed.most_rows() > target_rows || hot.empty())) hot.push_back(&listed);
  }
  return hot;
}

Term GroupModel::has_key_among(std::span<const ModelKey* const> some) const {
  return is_one_of(key_terms(), values_of(some));
}

Salts GroupModel::salt_hot_keys() const {
  return {*this, [this, hot = hot_keys()](const ModelKey& listed) {
            return Ways{std::ranges::contains(hot, &listed)
                            ? ways_for(*this, std::max(listed.most_rows(), target_rows + 1))
                            : 1,
                        1};
          }};
}

ShuffledRows GroupModel::shuffle(const std::function<bool(const ModelKey&)>& is_kept, std::optional<double> limit,
                                 bool is_salted) const {
  const auto kept_part = [&](double rows) {
    return limit && rows > 0 ? rows_within_limit(rows, map_tasks(), *limit) / rows : 1;
  };
  ShuffledRows shuffled(input(), is_salted);
  const double unlisted_part = kept_part(shuffled.total_rows() / std::max(1.0, unlisted_keys()));
  for (double& amount : std::array{std::span(shuffled.rows), std::span(shuffled.bytes)} | std::views::join)
    amount *= unlisted_part;
  for (const ModelKey& listed : keys) {
    if (is_kept(listed))
      shuffled.add(is_salted ? partition_of(listed, 0) : partition_of(listed), listed.on[0],
                   kept_part(listed.on[0].rows));
  }
  return shuffled;
}

int64_t GroupModel::add_tasks(const ShuffledRows& rows, Forecast& forecast, const std::vector<bool>& is_apart) const {
  forecast.add_shuffle_write(input(), rows.total_rows(), rows.total_bytes());
  int64_t tasks = 0;
  for_each_pack(rows.reported_bytes(options.settings), is_apart.empty() ? std::vector<bool>(partitions) : is_apart,
                options.settings, options.cores, [&](size_t first, size_t end) {
                  const double task_rows = sum_of(rows.rows, first, end);
                  forecast.add_shuffle_task(task_rows, sum_of(rows.bytes, first, end));
                  tasks += task_rows >= 0.5 ? 1 : 0;
                });
  return tasks;
}

const NamedType& GroupModel::column(std::string_view name) const {
  const std::vector<NamedType>& columns = input().profile->columns;
  const auto found = std::ranges::find_if(columns, std::bind_front(options.settings.names(), name), &NamedType::name);
  if (found != columns.end()) return *found;
  throw Error("there is no column '{}'. The columns are: {}", name, join(code_inputs.front().columns));
}

void GroupModel::resolve(std::vector<Call>& calls) const {
  for (Call& call : calls) {
    if (call.arguments.empty() || call.argument_type) continue;
    const std::string& argument = call.arguments.front();
    if (is_plain_name(argument)) {
      call.argument_type = column(parse_typed_key(argument).text).type;
    } else if (const std::vector<Call> inner = parse_typed_calls(argument); inner.front().function == "cast") {
      call.argument_type = parse_type(split_typed(inner.front().arguments.at(0), " as ").back());
    }
  }
}

}  // namespace unskew
