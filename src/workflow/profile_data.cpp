#include "workflow/profile_data.h"

#include <algorithm>
#include <filesystem>
#include <mutex>
#include <ranges>
#include <set>

#include "base/text.h"
#include "base/units.h"
#include "io/file.h"
#include "io/lookahead.h"
#include "model/profile_json.h"
#include "table/spark_reading.h"

namespace unskew {

ProfiledData profile_data(std::span<const DataSource> sources, const ProfileOptions& options) {
  validate(options);
  std::mutex mutex;
  std::set<std::string> remarks;
  const Remark remark = [&](const std::string& text) {
    const std::scoped_lock lock(mutex);
    remarks.insert(text);
  };

  ProfiledData result;
  std::vector<KeyReader> readers;
  for (const DataSource& source : sources) {
    TableOptions table{table_columns_in(source.keys), source.declared_types, TimeZone(options.settings.time_zone)};
    table.wanted.append_range(table_columns_in(source.filters));
    if (!options.order_column.empty()) table.wanted.push_back(options.order_column);
    const KeyReader& reader =
        readers.emplace_back(open_table(source.paths, table), source.keys, source.filters, remark);
    if (reader.key_types() != readers.front().key_types())
      throw CannotEvaluate("the key's type differs between the branches of a union");
    result.unapplied_filters.append_range(reader.unapplied_filters());
    remarks.insert_range(spark_reading_of(reader.table()).differences);
  }
  result.profile = profile_keys(readers, options);
  result.profile.warnings.append_range(remarks);
  return result;
}

double min_share_for(int64_t partitions) {
  return std::clamp(ratio(1, partitions), 10 * kSmallestMinShare, kDefaultMinShare);
}

std::vector<KeyText> hot_values_of(const KeyProfile& profile) {
  return {std::from_range, profile.hot_keys | std::views::transform(&HotKey::values)};
}

std::optional<KeyProfile> load_profile(const std::string& path) {
  constexpr size_t kMaxProfileBytes = 256 * kMiB;
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
  const File file = list_files(path).front();
  std::optional<KeyProfile> profile;
  naming_file(file, [&] {
    Lookahead bytes(file.open());
    if (!is_saved_profile(bytes.peek(4 * kMiB))) return;
    if (std::cmp_greater(file.size_bytes, kMaxProfileBytes))
      throw Error("it is larger than a profile's limit of {}", format_bytes(kMaxProfileBytes));
    profile = parse_profile(bytes.peek(file.size_bytes));
    if (profile->is_redacted) throw Error("it was saved with --redact, so it lacks the key values");
  });
  return profile;
}

void require_key(const KeyProfile& profile, const std::vector<Expr>& keys, const std::string& path) {
  const auto matches = [](const Expr& key, const KeyColumn& column) {
    return equals_ignoring_case(table_columns_in({key}).at(0), column.name) &&
           (key.kind != Expr::Kind::cast || parse_type(key.text) == column.type);
  };
  if (std::ranges::equal(keys, profile.key, matches)) return;
  const std::vector<std::string> saved(std::from_range, profile.key | std::views::transform(&KeyColumn::sql));
  throw Error("{} is a profile of {}, which is not the key that was asked for", path, join(saved));
}

void redact(KeyProfile& profile) {
  profile.is_redacted = true;
  for (size_t rank = 0; HotKey& key : profile.hot_keys) key.values = redacted(std::move(key.values), rank++);
  profile.other_keys.clear();
  for (std::string& warning : profile.warnings) {
    if (const size_t first = warning.find('\''); first != std::string::npos) {
      warning.replace(first, warning.rfind('\'') + 1 - first, "<redacted>");
    }
  }
  // A partition folder's name is a value too.
  const auto hide_folders = [](std::string& path) {
    if (const size_t mark = path.find('='); mark != std::string::npos)
      path.replace(mark + 1, std::string::npos, "<redacted>");
  };
  std::ranges::for_each(profile.sources, hide_folders);
  profile.order.reset();
  if (!profile.input) return;
  std::ranges::for_each(profile.input->oversized, hide_folders, &OversizedFile::path);
  std::ranges::for_each(profile.input->paths, hide_folders);
}

}  // namespace unskew
