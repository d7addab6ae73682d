#include "report/finding_code.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace unskew {
namespace {

std::optional<std::string> code_of(const Suggestion& suggestion, Language language) {
  std::string code;
  for (const std::string_view setting : suggestion.settings) {
    const size_t mark = setting.find('=');
    code += language == Language::sql
                ? fmt::format("SET {};\n", setting)
                : fmt::format("spark.conf.set({:?}, {:?})\n", setting.substr(0, mark), setting.substr(mark + 1));
  }
  if (language == Language::pyspark && !suggestion.code.empty()) code += suggestion.code + "\n";
  if (language == Language::sql && !suggestion.sql.empty()) code += suggestion.sql + "\n";
  return code.empty() ? std::nullopt : std::optional(code);
}

}  // namespace

Listing listing_in(Language language, std::string code) {
  constexpr auto kNames = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"PySpark", "python"}, {"SQL", "sql"}, {"Scala", "scala"}, {"Data Factory", ""}});
  const auto [label, highlighting] = kNames.at(std::to_underlying(language));
  return {label, highlighting, std::move(code)};
}

std::optional<std::string> code_of(const Finding& finding, Language language) {
  if (language == Language::adf) return std::nullopt;
  if (finding.suggestion) return code_of(*finding.suggestion, language);
  if (!finding.fix) return std::nullopt;
  const Remedy& best = finding.fix->remedies.front();
  if (!best.rewrite) return std::nullopt;
  // The plan lists the columns that the query uses, unless it cuts the list short.
  const auto lists_columns = [](const ShuffledSide& side) { return !side.columns.empty(); };
  const bool knows_columns = !finding.inputs.empty() && std::ranges::all_of(finding.inputs, lists_columns);
  if (language == Language::sql && !knows_columns && sql_lists_columns(*best.rewrite)) return std::nullopt;
  return write_code(*finding.fix, best, language);
}

std::vector<Listing> code_of(const Finding& finding, bool job_is_sql) {
  std::array languages = {Language::pyspark, Language::sql, Language::scala};
  if (job_is_sql) std::swap(languages[0], languages[1]);
  std::vector<Listing> listings;
  for (const Language language : languages) {
    if (auto code = code_of(finding, language)) listings.push_back(listing_in(language, std::move(*code)));
  }
  return listings;
}

}  // namespace unskew
