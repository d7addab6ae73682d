#include "model/profile_json.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "model/json.h"
#include "model/key_verdict.h"

namespace unskew {
namespace {

constexpr std::string_view kKind = "unskew.profile";

Json key_json(const HotKey& key, const KeyProfile& profile) {
  Json json = values_json(key.values);
  json.update({{"rows", key.rows},
               {"rows_error", or_null(key.rows_error)},
               {"share", ratio(key.rows, profile.rows)},
               {"partition", key.partition},
               {"split_rows", key.split_rows.empty() ? Json() : Json(key.split_rows)},
               {"shuffle_row_bytes", or_null(key.shuffle_row_bytes)},
               {"salt_top_share", or_null(key.salt_top_share)}});
  return json;
}

Json input_json(const InputAudit& input) {
  return {{"format", input.format},
          {"files", input.files},
          {"bytes", input.bytes},
          {"median_file_bytes", input.median_file_bytes},
          {"largest_file_bytes", input.largest_file_bytes},
          {"oversized", array_of(input.oversized, file_json)},
          {"paths", input.paths},
          {"read_options", input.read_options},
          {"has_other_columns", input.has_other_columns}};
}

Json order_json(const OrderProfile& order) {
  return {{"column", order.column.name},
          {"type", name_of(order.column.type)},
          {"null_share", order.null_share},
          {"quantiles", order.quantiles}};
}

/// The bound keeps the planner's sums and products far from overflow.
int64_t read_count(const Json& json) {
  constexpr int64_t kMaxCount = int64_t{1} << 52;
  if (!json.is_number_integer() || json < 0 || json > kMaxCount)
    throw Error("{} is no count", abbreviate(dump(json), 40));
  return json;
}

double read_amount(const Json& json) {
  if (!json.is_number() || json < 0 || json > kGiB) throw Error("{} is no size or share", abbreviate(dump(json), 40));
  return json;
}

std::string read_text(const Json& json) { return json; }

HotKey read_key(const Json& json) {
  return {.values = read_values(json),
          .rows = read_count(json.at("rows")),
          .rows_error = optional_at(json, "rows_error", read_count),
          .partition = read_count(json.at("partition")),
          .split_rows = list_at(json, "split_rows", read_count),
          .shuffle_row_bytes = optional_at(json, "shuffle_row_bytes", read_amount),
          .salt_top_share = optional_at(json, "salt_top_share", read_amount)};
}

InputAudit read_input(const Json& json) {
  const auto read_file = [](const Json& file) {
    return OversizedFile{file.at("path"), read_count(file.at("bytes")),
                         optional_at(file, "indivisible_because", read_text).value_or("")};
  };
  return {json.at("format"),
          read_count(json.at("files")),
          read_count(json.at("bytes")),
          read_count(json.at("median_file_bytes")),
          read_count(json.at("largest_file_bytes")),
          list_at(json, "oversized", read_file),
          list_at(json, "paths", read_text),
          json.at("read_options"),
          json.at("has_other_columns")};
}

KeyProfile read_fields(const Json& json) {
  const auto read_type = [](const Json& column) { return parse_type(read_text(column.at("type"))); };
  return {.sources = list_at(json, "sources", read_text),
          .key = list_at(json, "key",
                         [&](const Json& key) { return KeyColumn{key.at("name"), key.at("sql"), read_type(key)}; }),
          .time_zone = json.at("time_zone"),
          .sample_fraction = optional_at(json, "sample_fraction", read_amount),
          .is_redacted = json.value("redacted", false),
          .scans = optional_at(json, "scans", read_count),
          .rows = read_count(json.at("rows")),
          .null_rows = read_count(json.at("null_rows")),
          .blank_rows = optional_at(json, "blank_rows", read_count),
          .distinct_keys = optional_at(json, "distinct_keys", read_count),
          .partition_rows = list_at(json, "partition_rows", read_count),
          .with_more_partitions = list_at(json, "with_more_partitions",
                                          [](const Json& entry) {
                                            return LargestPartition{read_count(entry.at("partitions")),
                                                                    read_count(entry.at("largest_partition_rows"))};
                                          }),
          .min_share = read_amount(json.at("min_share")),
          .hot_keys = list_at(json, "hot_keys", read_key),
          .other_keys = list_at(json, "other_keys", read_key),
          .splits = list_at(
              json, "splits",
              [](const Json& split) { return Split{read_count(split.at("rows")), read_count(split.at("tasks"))}; }),
          .columns = list_at(json, "columns",
                             [&](const Json& column) { return NamedType{column.at("name"), read_type(column)}; }),
          .salt_columns = list_at(json, "salt_columns", read_text),
          .row_bytes = optional_at(json, "row_bytes", read_amount),
          .shuffle_row_bytes = optional_at(json, "shuffle_row_bytes", read_amount),
          .estimated_bytes = optional_at(json, "estimated_bytes", read_count),
          .order = optional_at(json, "order",
                               [&](const Json& order) {
                                 return OrderProfile{{order.at("column"), read_type(order)},
                                                     read_amount(order.at("null_share")),
                                                     list_at(order, "quantiles", read_text)};
                               }),
          .input = optional_at(json, "input", read_input),
          .warnings = list_at(json, "warnings", read_text)};
}

void validate(const KeyProfile& profile) {
  constexpr int64_t kMaxTasks = 10'000'000;
  const int64_t partitions = std::ssize(profile.partition_rows);
  if (profile.key.empty() || partitions == 0 || partitions > kMaxPartitions)
    throw Error("it lacks its key or its partitions");
  if (std::ranges::any_of(profile.splits, [](Split split) { return split.tasks < 1 || split.tasks > kMaxTasks; })) {
    throw Error("a split has an impossible number of tasks");
  }
  for (const auto* keys : {&profile.hot_keys, &profile.other_keys}) {
    for (const HotKey& key : *keys) {
      const bool fits_splits = key.split_rows.empty() || key.split_rows.size() == profile.splits.size();
      if (key.values.size() != profile.key.size() || key.partition >= partitions || key.rows > profile.rows ||
          !fits_splits) {
        throw Error("a hot key does not fit its key columns, rows, partitions or splits");
      }
    }
  }
}

}  // namespace

Json profile_json(const KeyProfile& profile) {
  const KeyVerdict verdict = judge_key(profile);
  const auto key_of_profile = [&](const HotKey& key) { return key_json(key, profile); };
  return {
      {"schema", kJsonSchema},
      {"kind", kKind},
      {"sources", profile.sources},
      {"key", array_of(profile.key,
                       [](const KeyColumn& key) {
                         return Json{{"name", key.name}, {"sql", key.sql}, {"type", name_of(key.type)}};
                       })},
      {"time_zone", profile.time_zone},
      {"exact", !profile.sample_fraction},
      {"sample_fraction", or_null(profile.sample_fraction)},
      {"redacted", profile.is_redacted},
      {"scans", or_null(profile.scans)},
      {"verdict", name_of(verdict.skew)},
      {"severity", name_or_null(verdict.severity)},
      {"headline", verdict.headline},
      {"rows", profile.rows},
      {"null_rows", profile.null_rows},
      {"blank_rows", or_null(profile.blank_rows)},
      {"distinct_keys", or_null(profile.distinct_keys)},
      {"skew_ratio", profile.skew_ratio()},
      {"min_share", profile.min_share},
      {"hot_keys", array_of(profile.hot_keys, key_of_profile)},
      {"other_keys", array_of(profile.other_keys, key_of_profile)},
      {"partition_rows", profile.partition_rows},
      {"with_more_partitions", array_of(profile.with_more_partitions,
                                        [](LargestPartition largest) {
                                          return Json{{"partitions", largest.partitions},
                                                      {"largest_partition_rows", largest.rows}};
                                        })},
      {"splits",
       profile.splits.empty()
           ? Json()
           : array_of(profile.splits, [](Split split) { return Json{{"rows", split.rows}, {"tasks", split.tasks}}; })},
      {"columns",
       array_of(profile.columns,
                [](const NamedType& column) { return Json{{"name", column.name}, {"type", name_of(column.type)}}; })},
      {"salt_columns", profile.salt_columns},
      {"row_bytes", or_null(profile.row_bytes)},
      {"shuffle_row_bytes", or_null(profile.shuffle_row_bytes)},
      {"estimated_bytes", or_null(profile.estimated_bytes)},
      {"order", profile.order ? order_json(*profile.order) : Json()},
      {"input", profile.input ? input_json(*profile.input) : Json()},
      {"warnings", profile.warnings}};
}

KeyProfile read_profile(const Json& json) {
  KeyProfile profile = read_fields(json);
  validate(profile);
  return profile;
}

std::string to_json(const KeyProfile& profile) { return dump(profile_json(profile)) + "\n"; }

bool is_saved_profile(std::string_view head) {
  consume_prefix(head, kByteOrderMark);
  return trim(head).starts_with('{') && head.contains(fmt::format("\"{}\"", kKind));
}

KeyProfile parse_profile(std::string_view json) {
  try {
    return read_profile(parse_document(json));
  } catch (const Json::exception& error) {
    throw Error("it is not a whole profile: {}", error.what());
  }
}

}  // namespace unskew
