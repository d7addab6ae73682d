#include "report/page.h"

#include <fmt/format.h>

#include <array>

#include "base/peaks.h"
#include "base/text.h"
#include "base/units.h"
#include "report/html/html_page.h"
#include "report/markdown.h"
#include "report/terminal.h"

namespace unskew {

namespace {

std::unique_ptr<Page> new_page(Medium medium) {
  if (medium == Medium::html) return std::make_unique<HtmlPage>();
  if (medium == Medium::markdown) return std::make_unique<Markdown>();
  return std::make_unique<Terminal>(medium == Medium::colour);
}

}  // namespace

std::string render_part(Medium medium, const std::function<void(Page&)>& write) {
  const std::unique_ptr<Page> page = new_page(medium);
  write(*page);
  return page->take();
}

PageFrame frame_of(Medium medium) { return medium == Medium::html ? html_frame() : PageFrame(); }

std::string render(Medium medium, const std::function<void(Page&)>& write) {
  const PageFrame frame = frame_of(medium);
  return frame.head + render_part(medium, write) + frame.tail;
}

std::string printable(std::string_view text) {
  // fmt's debug form escapes all that is unprintable. Its quotes, and its escapes of quotes and backslashes, are
  // undone.
  const std::string quoted = fmt::format("{:?}", text);
  std::string result;
  for (size_t i = 1; i + 1 < quoted.size(); ++i) {
    if (quoted[i] == '\\' && (quoted[i + 1] == '"' || quoted[i + 1] == '\\')) ++i;
    result += quoted[i];
  }
  return result;
}

std::string printable_lines(std::string_view lines) {
  return join(std::vector(std::from_range, lines_of(trim(lines)) | std::views::transform(printable)), "\n");
}

std::string sparkline(std::span<const int64_t> values, size_t width) {
  constexpr auto kBars = std::to_array<std::string_view>({"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"});
  if (values.empty()) return {};
  const int64_t highest = std::ranges::max(values);
  std::string picture;
  for (const int64_t peak : peaks_of(values, width))
    picture += kBars.at(static_cast<size_t>((ratio(peak, highest) * 7) + 0.4));
  return picture;
}

}  // namespace unskew
