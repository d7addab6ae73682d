#include "spark/datetime.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace unskew {
namespace {

namespace chrono = std::chrono;

/// Removes a number of `min_digits` to `max_digits` digits from the front of `text`.
std::optional<int> take_number(std::string_view& text, size_t min_digits, size_t max_digits) {
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  if (digits < min_digits || digits > max_digits) return std::nullopt;
  return parse_number<int>(std::exchange(text, text.substr(digits)).substr(0, digits));
}

int64_t days_of(chrono::year_month_day date) { return chrono::sys_days(date).time_since_epoch().count(); }

/// Leaves in `text` what follows a whole date.
std::optional<int64_t> take_date(std::string_view& text) {
  const int sign = consume_prefix(text, "-") ? -1 : 1;
  if (sign > 0) consume_prefix(text, "+");
  const auto year = take_number(text, 4, 5);
  const auto month = consume_prefix(text, "-") ? take_number(text, 1, 2) : 1;
  const bool has_day = consume_prefix(text, "-");
  const auto day = has_day ? take_number(text, 1, 2) : 1;
  if (!year || !month || !day || *year > INT16_MAX) return std::nullopt;
  const chrono::year_month_day date = chrono::year(sign * *year) / *month / *day;
  const bool ends_well = text.empty() || (has_day && (text.front() == ' ' || text.front() == 'T'));
  return date.ok() && ends_well ? std::optional(days_of(date)) : std::nullopt;
}

/// Leaves in `text` the zone, if there is one.
std::optional<int64_t> take_wall_clock(std::string_view& text) {
  const auto days = take_date(text);
  if (!days) return std::nullopt;
  if (text.empty()) return *days * kMicrosPerDay;
  text.remove_prefix(1);
  const int hours = take_number(text, 1, 2).value_or(24);
  const int minutes = consume_prefix(text, ":") ? take_number(text, 1, 2).value_or(60) : 0;
  const bool has_seconds = consume_prefix(text, ":");
  const int seconds = has_seconds ? take_number(text, 1, 2).value_or(60) : 0;
  if (hours >= 24 || minutes >= 60 || seconds >= 60 || (!has_seconds && !text.empty())) return std::nullopt;
  int64_t micros = ((((hours * 60) + minutes) * 60) + seconds) * kMicrosPerSecond;
  if (consume_prefix(text, ".")) {
    for (int64_t unit = kMicrosPerSecond / 10; const auto digit = parse_number<uint8_t>(text.substr(0, 1));
         unit /= 10) {
      micros += *digit * unit;
      text.remove_prefix(1);
    }
  }
  text = trim(text);
  return (*days * kMicrosPerDay) + micros;
}

/// "Z", "UTC", "+5:30", "-0800" or "GMT+01".
std::optional<int64_t> parse_offset_seconds(std::string_view text) {
  for (const std::string_view prefix : {"UTC", "GMT", "UT", "Z"}) {
    if (consume_prefix(text, prefix) && text.empty()) return 0;
  }
  const int sign = consume_prefix(text, "-") ? -1 : 1;
  if (sign > 0 && !consume_prefix(text, "+")) return std::nullopt;
  std::optional<int> clock = take_number(text, 4, 4);
  if (!clock) {
    const auto hours = take_number(text, 1, 2);
    const auto minutes = consume_prefix(text, ":") ? take_number(text, 1, 2) : 0;
    if (hours && minutes) clock = (*hours * 100) + *minutes;
  }
  if (!clock || *clock > 1800 || !text.empty()) return std::nullopt;
  return sign * (((*clock / 100) * 3600) + ((*clock % 100) * 60));
}

/// Wraps around, where a timestamp at the end of its range would overflow.
int64_t shifted(int64_t micros, int64_t seconds) {
  return static_cast<int64_t>(static_cast<uint64_t>(micros) + static_cast<uint64_t>(seconds * kMicrosPerSecond));
}

}  // namespace

TimeZone::TimeZone(std::string_view name) {
  if (const auto offset = parse_offset_seconds(name)) {
    offset_seconds_ = *offset;
    return;
  }
  try {
    region_ = chrono::locate_zone(name);
  } catch (const std::runtime_error&) {
    throw Error("'{}' is no time zone; write it as Europe/Paris, UTC or +05:30", name);
  }
}

int64_t TimeZone::to_wall_clock(int64_t instant) const {
  if (region_ == nullptr) return shifted(instant, offset_seconds_);
  const chrono::sys_seconds time{chrono::seconds(divide_down(instant, kMicrosPerSecond))};
  return shifted(instant, region_->get_info(time).offset.count());
}

int64_t TimeZone::to_instant(int64_t wall_clock) const {
  if (region_ == nullptr) return shifted(wall_clock, -offset_seconds_);
  // In a gap and in an overlap alike, Java takes the offset from before the change.
  const chrono::local_seconds time{chrono::seconds(divide_down(wall_clock, kMicrosPerSecond))};
  return shifted(wall_clock, -region_->get_info(time).first.offset.count());
}

std::string format_date(int64_t days) {
  const chrono::year_month_day date{chrono::sys_days(chrono::days(days))};
  const int year = static_cast<int>(date.year());
  const std::string year_text = year < 0 || year > 9999 ? fmt::format("{:+05}", year) : fmt::format("{:04}", year);
  return fmt::format("{}-{:02}-{:02}", year_text, static_cast<unsigned>(date.month()),
                     static_cast<unsigned>(date.day()));
}

std::string format_time_of_day(int64_t micros) {
  const int64_t seconds = micros / kMicrosPerSecond;
  std::string fraction = fmt::format(".{:06}", micros % kMicrosPerSecond);
  fraction.erase(fraction.find_last_not_of(".0") + 1);
  return fmt::format("{:02}:{:02}:{:02}{}", seconds / 3600, seconds / 60 % 60, seconds % 60, fraction);
}

std::string format_wall_clock(int64_t micros) {
  return fmt::format("{} {}", format_date(divide_down(micros, kMicrosPerDay)),
                     format_time_of_day(((micros % kMicrosPerDay) + kMicrosPerDay) % kMicrosPerDay));
}

std::optional<int64_t> parse_date(std::string_view text) { return take_date(text); }

std::optional<int64_t> parse_wall_clock(std::string_view text) {
  return parse_instant(text, {}) ? take_wall_clock(text) : std::nullopt;
}

std::optional<int64_t> parse_instant(std::string_view text, const TimeZone& unless_given) {
  const auto wall_clock = take_wall_clock(text);
  if (!wall_clock) return std::nullopt;
  try {
    return (text.empty() ? unless_given : TimeZone(text)).to_instant(*wall_clock);
  } catch (const Error&) {
    return std::nullopt;
  }
}

int64_t rebase_julian_days(int64_t days) {
  constexpr int64_t kFirstGregorianDay = -141'427;
  constexpr int64_t kJulianMarchOfYearZero = -719'470;
  if (days >= kFirstGregorianDay) return days;
  // Years that start in March have their leap day last, and their months repeat every 153 days.
  const int64_t since = days - kJulianMarchOfYearZero;
  const int64_t year = divide_down((4 * since) + 3, 1461);
  const int64_t day_of_year = since - divide_down(1461 * year, 4);
  const int64_t month = ((5 * day_of_year) + 2) / 153;
  const chrono::year_month first = chrono::year(static_cast<int>(year)) / chrono::March + chrono::months(month);
  return days_of(first / 1) + day_of_year - (((153 * month) + 2) / 5);
}

}  // namespace unskew
