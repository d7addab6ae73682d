#include "cli/console.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <utility>

#include "base/environment.h"
#include "base/text.h"
#include "base/units.h"
#include "report/terminal.h"

namespace unskew {
namespace {

constexpr std::string_view kEraseLine = "\r\x1b[K";

bool is_terminal(std::FILE* stream) { return ::isatty(::fileno(stream)) != 0 && environment("TERM") != "dumb"; }

void print_labelled(std::string_view label, Style style, std::string_view message) {
  Terminal out(wants_colour(stderr));
  out.write(label, style).write(" ").line(message);
  std::cerr << out.take();
}

std::string bar(int64_t done, int64_t total) {
  constexpr int kCells = 24;
  const double share = std::min(1.0, ratio(done, total));
  const auto filled = static_cast<int>(share * kCells);
  return fmt::format("{:█<{}}{:░<{}} {:3.0f}%", "", filled, "", kCells - filled, 100 * share);
}

}  // namespace

bool wants_colour(std::FILE* stream) { return is_terminal(stream) && environment("NO_COLOR").empty(); }

void Console::tell(std::string_view message) {
  clear_progress();
  print_labelled("unskew:", Style::dim, message);
}

void Console::warn(std::string_view message) {
  clear_progress();
  print_labelled("warning:", Style::yellow, message);
}

void Console::fail(std::string_view message) {
  clear_progress();
  print_labelled("error:", Style::red, message);
}

Progress Console::progress() {
  if (!is_terminal(stderr)) return ignore_progress;
  return [this](std::string_view what, int64_t done, int64_t total) {
    if (Clock::now() < next_draw_) return;
    next_draw_ = Clock::now() + std::chrono::milliseconds(100);
    has_bar_ = true;
    consume_suffix(what, "/");
    std::cerr << fmt::format("{}{} {}", kEraseLine, total > 0 ? bar(done, total) : format_bytes(done),
                             abbreviate(printable(what.substr(what.rfind('/') + 1)), 44));
  };
}

void Console::clear_progress() {
  if (std::exchange(has_bar_, false)) std::cerr << kEraseLine;
}

}  // namespace unskew
