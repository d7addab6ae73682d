#include "report/markdown.h"

#include <fmt/ranges.h>

#include <cctype>
#include <ranges>

#include "base/text.h"

namespace unskew {
namespace {

/// Text that never starts a line, so that only inline markup can be mistaken in it.
std::string escaped(std::string_view raw) {
  const std::string text = printable(raw);
  const auto is_in_word = [&](size_t i) {
    return i < text.size() && std::isalnum(static_cast<unsigned char>(text[i])) != 0;
  };
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool is_emphasis = text[i] == '_' && !(is_in_word(i - 1) && is_in_word(i + 1));
    const bool is_autolink =
        std::string_view(text).substr(i).starts_with("://") || (text[i] == '.' && result.ends_with("www"));
    if (is_emphasis || is_autolink || std::string_view("\\`*[]<>|~&#$@").contains(text[i])) result += '\\';
    result += text[i];
  }
  return result;
}

}  // namespace

void Markdown::block(std::string_view markup) {
  text_ += fmt::format("{}{}\n", text_.empty() ? "" : "\n", markup);
  is_in_list_ = false;
}

void Markdown::fence(std::string_view language, std::string_view lines) {
  std::string marks = "```";
  while (lines.contains(marks)) marks += '`';
  block(fmt::format("{0}{1}\n{2}\n{0}", marks, language, printable_lines(lines)));
}

void Markdown::title(std::string_view text, std::string_view all_clear) {
  block("## " + escaped(text));
  if (!all_clear.empty()) block(fmt::format("**{}**", escaped(all_clear)));
}

void Markdown::verdict(Tone /*tone*/, std::string_view tag, std::string_view text) {
  block(fmt::format("### `{}` {}", tag, escaped(text)));
}

void Markdown::heading(std::string_view text, std::string_view detail) {
  block(fmt::format("### {}{}{}", escaped(text), detail.empty() ? "" : " · ", escaped(detail)));
}

void Markdown::field(std::string_view label, std::string_view text) {
  if (text.empty()) return;
  const std::string item = fmt::format("- **{}:** {}", label.empty() ? "and" : label, escaped(text));
  if (is_in_list_)
    text_ += item + '\n';
  else
    block(item);
  is_in_list_ = true;
}

void Markdown::listings(std::span<const Listing> alternatives, Placement /*placement*/) {
  if (!alternatives.empty()) fence(alternatives.front().language, alternatives.front().code);
}

void Markdown::table(const Rows& rows, std::string_view alignment, std::string_view footnote) {
  std::vector<std::string> lines;
  for (std::vector<std::string> row : rows) {
    row.resize(alignment.size());
    lines.push_back(fmt::format("| {} |", fmt::join(row | std::views::transform(escaped), " | ")));
  }
  const auto rule = [](char side) { return side == 'r' ? "--:" : "---"; };
  lines.insert(lines.begin() + 1, fmt::format("|{}|", fmt::join(alignment | std::views::transform(rule), "|")));
  block(join(lines, "\n"));
  if (!footnote.empty()) note(footnote);
}

void Markdown::note(std::string_view text) { block(fmt::format("*{}*", escaped(text))); }

void Markdown::warnings(std::span<const std::string> texts) {
  for (const std::string& text : texts) block("> **Warning:** " + escaped(text));
}

}  // namespace unskew
