#include "session/fetch_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "base/units.h"
#include "expr/sql_text.h"
#include "profile/order_quantiles.h"
#include "profile/row_shape.h"
#include "session/count_frame.h"
#include "spark/value_text.h"

namespace unskew {
namespace {

constexpr int64_t kMaxCells = 50'000;
constexpr int64_t kMaxCellBytes = 256;
constexpr int64_t kOrderRows = 20'000;

class RowFetcher {
 public:
  RowFetcher(const Session& session, const SparkFrame& frame, const KeyProfile& profile)
      : link_(session.link), profile_(profile), zone_(session.settings.time_zone) {
    sample.hot_rows.resize(profile.hot_keys.size());
    std::vector<std::string> lengths = {"0"};
    const std::vector<std::string> ambiguous = ambiguous_names(frame.columns, frame.names);
    for (const NamedType& column : frame.columns) {
      if (std::ranges::contains(ambiguous, column.name)) continue;
      sample.columns.push_back(column);
      const std::string bytes = fmt::format("CAST(CAST({} AS string) AS binary)", sql_name(column.name));
      cells_.push_back(fmt::format("hex(substring({}, 1, {}))", bytes, kMaxCellBytes));
      if (storage_of(column.type) == Storage::bytes)
        lengths.push_back(fmt::format("greatest(0L, length({}) - {})", bytes, kMaxCellBytes));
    }
    cells_.push_back(join(lengths, " + "));
    for (const KeyColumn& column : profile.key) cells_.push_back(fmt::format("hex(CAST({} AS string))", column.sql));
  }

  void fetch(const Probe& rows) {
    const int64_t count = std::clamp<int64_t>(kMaxCells / std::ssize(cells_), 100, 2000);
    for (const TextRow& cells : link_.collect(rows.select(cells_).limit(count))) {
      Row row;
      for (const auto& [column, cell] : std::views::zip(sample.columns, cells)) {
        const std::optional<std::string> text = decode_cell(cell);
        row.push_back(
            text ? parse_value(*text, column.type.is_atomic() ? column.type : DataType{TypeKind::binary}, zone_)
                 : Value());
      }
      cut_bytes_ += parse_number<int64_t>(cells.at(row.size()).value_or("")).value_or(0);
      ++rows_;
      const KeyText key(std::from_range, cells | std::views::drop(row.size() + 1) | std::views::transform(decode_cell));
      const auto hot = std::ranges::find(profile_.hot_keys, key, &HotKey::values);
      (hot == profile_.hot_keys.end() ? sample.cold_rows : sample.hot_rows[hot - profile_.hot_keys.begin()])
          .push_back(std::move(row));
    }
  }

  /// What a row has on average beyond the bytes that were fetched.
  [[nodiscard]] double unread_bytes() const { return ratio(cut_bytes_, rows_); }

  RowSample sample;

 private:
  SparkLink& link_;
  const KeyProfile& profile_;
  TimeZone zone_;
  std::vector<std::string> cells_;
  int64_t cut_bytes_ = 0, rows_ = 0;
};

}  // namespace

void add_row_shape(const Session& session, const SparkFrame& frame, KeyProfile& profile) {
  RowFetcher fetcher(session, frame, profile);
  fetcher.fetch(frame.rows);
  std::vector<std::vector<Row>>& hot_rows = fetcher.sample.hot_rows;
  const bool overfills = !hot_rows.empty() && profile.overfills_a_partition(profile.hot_keys.front());
  if (overfills && hot_rows.front().size() < kMinRowsToJudge) {
    hot_rows.front().clear();  // They would come again, and look identical.
    fetcher.fetch(frame.rows.where(is_among_sql(profile.key, {profile.hot_keys.front().values})));
  }
  std::vector<std::string> excluded = frame.unstable_columns;
  excluded.append_range(profile.key_names());
  int64_t tasks = 0;
  for (const Split& split : profile.splits) tasks += split.tasks;
  describe_rows(std::move(fetcher.sample), excluded, fetcher.unread_bytes(), tasks, profile);
}

void add_order(const Session& session, const SparkFrame& frame, const std::string& column, KeyProfile& profile) {
  const NamedType& ordered = require_column(frame.columns, column, frame.names);
  require_ranges(ordered);
  std::vector<KeyText> keys;
  int64_t rows = 0;
  for (const HotKey& key : leading_keys(profile)) {
    keys.push_back(key.values);
    rows += key.rows;
  }
  std::vector<Value> values;
  const TimeZone zone(session.settings.time_zone);
  if (rows > 0) {
    const Probe sample =
        frame.rows.where(is_among_sql(profile.key, keys))
            .select({sql_name(ordered.name) + " AS value", "hash(monotonically_increasing_id()) AS draw"})
            .where(fmt::format("pmod(draw, {}) = 0", divide_up(rows, kOrderRows)))
            .top(2 * kOrderRows, {"draw"})
            .select({"hex(CAST(value AS string))"});
    for (const TextRow& row : session.link.collect(sample)) {
      const std::optional<std::string> text = decode_cell(row.at(0));
      values.push_back(text ? parse_value(*text, ordered.type, zone) : Value());
    }
  }
  profile.order = summarize_order(ordered, std::move(values), zone);
}

}  // namespace unskew
