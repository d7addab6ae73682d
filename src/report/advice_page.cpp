#include "report/advice_page.h"

#include <fmt/format.h>

#include <cmath>
#include <ranges>

#include "base/text.h"
#include "base/units.h"
#include "report/code.h"
#include "report/finding_code.h"

namespace unskew {
namespace {

bool is_explosive(const Prediction& before) { return before.largest_task_output_rows > 4 * before.largest_task_rows; }

std::string describe_shuffle(int64_t before, int64_t after) {
  if (after == 0) return "no shuffle";
  const int64_t percent = std::llround(100 * (ratio(after, before) - 1));
  return percent == 0 || before == 0 ? "as much shuffle"
                                     : fmt::format("{}% {} shuffle", std::abs(percent), percent > 0 ? "more" : "less");
}

/// A finding has the measured size of its largest task, so it does not show the modelled one.
std::string describe_effect(const Advice& advice, const Remedy& remedy, bool shows_before = true) {
  const std::optional<Prediction>& before = advice.as_it_is().prediction;
  if (!remedy.prediction || !before || remedy.is_none() || advice.is_suggestion) return {};
  const Prediction& after = *remedy.prediction;
  const auto largest = [&](const Prediction& of) {
    return format_count(is_explosive(*before) ? of.largest_task_output_rows.value_or(0) : of.largest_task_rows);
  };
  const std::string_view output = advice.counts_pairs ? "pairs to test" : "rows of output";
  std::vector<std::string> parts = {
      fmt::format("modelled: largest task {}{} {}", shows_before ? largest(*before) + " → " : "", largest(after),
                  is_explosive(*before) ? output : "rows"),
      describe_shuffle(before->shuffle_bytes, after.shuffle_bytes)};
  if (after.rescanned_rows > 0)
    parts.push_back(fmt::format("{} rows scanned again", format_count(after.rescanned_rows)));
  if (after.files)
    parts.push_back(fmt::format("{} of up to {}", counted(*after.files, "file"),
                                format_bytes(after.largest_file_bytes.value_or(0))));
  return join(parts, " · ");
}

void write_caveats(const Advice& advice, const Remedy& remedy, Page& out) {
  if (remedy.changes_result) out.field("mind", "this changes the result");
  for (const std::string& caveat : remedy.caveats) out.field("mind", caveat);
  for (const std::string& note : advice.notes) out.field("also", note);
}

void write_table(const Advice& advice, Page& out) {
  const Prediction before = advice.as_it_is().prediction.value_or(Prediction());
  Rows rows = {{"remedy", "largest task", advice.counts_pairs ? "its pairs" : "its output", "shuffle", "scanned again",
                "files", ""}};
  for (const Remedy& remedy : advice.remedies) {
    const Prediction after = remedy.prediction.value_or(Prediction());
    std::vector<std::string> remarks;
    if (&remedy == advice.remedies.data()) remarks.emplace_back("recommended");
    if (remedy.changes_result || after.aqe_splits)
      remarks.emplace_back(remedy.changes_result ? "changes the result" : "AQE splits it");
    rows.push_back({remedy.name, format_count(after.largest_task_rows),
                    format_count(after.largest_task_output_rows.value_or(0)), format_bytes(after.shuffle_bytes),
                    format_count(after.rescanned_rows), format_count(after.files.value_or(0)), join(remarks)});
  }
  for (auto& row : rows) {
    if (!before.files) row.erase(row.begin() + 5);
    if (!before.largest_task_output_rows) row.erase(row.begin() + 2);
  }
  out.table(rows, "l" + std::string(rows.front().size() - 2, 'r') + "l",
            out.is_interactive() ? "Every figure in this table is modelled." : "");
}

void write_choice(const Advice& advice, const Remedy& chosen, Page& out) {
  out.title(fmt::format("{} · Spark {}.{} · {}", advice.operation, advice.version.major, advice.version.minor,
                        counted(advice.cores, "core")),
            "");
  out.verdict(Tone::good, chosen.is_none() && &chosen == advice.remedies.data() ? "leave it" : chosen.name,
              chosen.reason);
  out.field("effect", describe_effect(advice, chosen));
  write_caveats(advice, chosen, out);
}

void write_alternatives(const Advice& advice, const Remedy& chosen, Page& out) {
  out.histograms(predicted_histograms(advice, chosen));
  if (advice.as_it_is().prediction) write_table(advice, out);
  Rows rejected = {{"rejected", "because"}};
  for (const Remedy& remedy : advice.rejected) rejected.push_back({remedy.name, remedy.reason});
  if (rejected.size() > 1) out.table(rejected, "ll", "");
}

std::vector<Listing> listings_of(const Advice& advice, const Remedy& remedy) {
  std::vector<Listing> listings;
  for (const Language language : {Language::pyspark, Language::sql, Language::scala, Language::adf}) {
    if (auto code = write_code(advice, remedy, language)) listings.push_back(listing_in(language, std::move(*code)));
  }
  return listings;
}

}  // namespace

std::vector<Histogram> predicted_histograms(const Advice& advice, const Remedy& chosen) {
  const auto rows_with = [](const Remedy& remedy) { return remedy.prediction.value_or(Prediction()).task_rows; };
  std::vector<Histogram> histograms = {{"Each task as it is, modelled", rows_with(advice.as_it_is())}};
  if (!chosen.is_none()) histograms.push_back({fmt::format("With {}, modelled", chosen.name), rows_with(chosen)});
  return histograms;
}

void write_remedies(const Advice& advice, const Remedy& chosen, Page& out) {
  write_choice(advice, chosen, out);
  write_alternatives(advice, chosen, out);
}

std::string to_line(const Advice& advice) {
  const Remedy& best = advice.remedies.front();
  std::vector<std::string> parts = {
      fmt::format("{}: {}: {}", advice.operation, best.is_none() ? "left as it is" : best.name, best.reason)};
  parts.append_range(best.is_none() ? advice.held_back : std::vector{describe_effect(advice, best)});
  if (!best.keeps_references) {
    parts.emplace_back("references to the inputs, such as df[\"column\"] and aliases, do not resolve on the result");
  }
  std::erase(parts, "");
  return printable(join(parts, " · "));
}

void write_advice(const Advice& advice, const Remedy& chosen, Page& out) {
  write_choice(advice, chosen, out);
  // A terminal leaves its reader at the end, and a browser at the start.
  if (!out.is_interactive()) write_alternatives(advice, chosen, out);
  if (!chosen.is_none()) out.listings(listings_of(advice, chosen), Page::Placement::alone);
  if (out.is_interactive())
    write_alternatives(advice, chosen, out);
  else if (!chosen.is_none())
    out.note("--emit pyspark|sql|scala|adf prints only the code; --remedy NAME chooses another");
}

void write_fix(const Advice& advice, std::span<const Listing> code, Page& out) {
  const Remedy& best = advice.remedies.front();
  out.field(advice.is_suggestion ? "try" : "fix", fmt::format("{}: {}", best.name, best.reason));
  out.field("effect", describe_effect(advice, best, /*shows_before=*/false));
  write_caveats(advice, best, out);
  out.listings(code, Page::Placement::under_field);
}

}  // namespace unskew
