#include "workflow/saved_profile.h"

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "base/text.h"
#include "base/units.h"
#include "io/file.h"
#include "io/lookahead.h"
#include "model/profile_json.h"
#include "profile/evaluate.h"

namespace unskew {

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

}  // namespace unskew
