// Dates, times and intervals as ISO 8601, spelled as java.time spells them.
#pragma once

#include <chrono>

#include "text.h"

namespace cpp_jsonl {

inline char* put_date(char* out, std::int64_t days) {
  // The years of std::chrono end at 32767, but the calendar repeats every 400.
  constexpr std::int64_t days_in_400_years = 146'097;
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days % days_in_400_years))};
  const std::int64_t year = static_cast<int>(date.year()) + days / days_in_400_years * 400;
  if (year < 0 || year > 9999) *out++ = year < 0 ? '-' : '+';
  out = std::abs(year) > 9999 ? put_integer(out, std::abs(year)) : put_digits(out, std::abs(year), 4);
  out = put_digits(put(out, "-"), static_cast<unsigned>(date.month()), 2);
  return put_digits(put(out, "-"), static_cast<unsigned>(date.day()), 2);
}

inline constexpr std::int64_t seconds_per_day = 86'400;
inline constexpr std::int64_t nanos_per_second = 1'000'000'000;

/// `count` is at most a day. The unit is a constant, since dividing by a variable is slow.
template <std::int64_t PerSecond>
char* put_time(char* out, std::uint64_t count) {
  const auto seconds = count / PerSecond;
  const auto nanos = count % PerSecond * (nanos_per_second / PerSecond);
  out = put_digits(out, seconds / 3600, 2);
  out = put_digits(put(out, ":"), seconds / 60 % 60, 2);
  out = put_digits(put(out, ":"), seconds % 60, 2);
  if (nanos == 0) return out;
  *out++ = '.';
  if (nanos % 1'000'000 == 0) return put_digits(out, nanos / 1'000'000, 3);
  return nanos % 1000 == 0 ? put_digits(out, nanos / 1000, 6) : put_digits(out, nanos, 9);
}

template <std::int64_t PerSecond>
char* put_timestamp(char* out, std::int64_t count) {
  constexpr std::int64_t day = seconds_per_day * PerSecond;
  const bool borrows = count % day < 0;
  out = put_date(out, count / day - (borrows ? 1 : 0));
  return put_time<PerSecond>(put(out, "T"), count % day + (borrows ? day : 0));
}

inline char* put_unit(char* out, std::int64_t amount, std::string_view unit) {
  return amount == 0 ? out : put(put_integer(out, amount), unit);
}

/// The `T1H30M` of an interval. Each part has the sign of the whole.
inline char* put_clock(char* out, std::int64_t seconds, std::int64_t nanos) {
  if (seconds == 0 && nanos == 0) return put(out, "T0S");
  out = put_unit(put_unit(put(out, "T"), seconds / 3600, "H"), seconds / 60 % 60, "M");
  if (nanos == 0) return put_unit(out, seconds % 60, "S");
  if (nanos < 0) *out++ = '-';
  out = put_digits(put(put_integer(out, std::abs(seconds % 60)), "."), std::abs(nanos), 9);
  while (out[-1] == '0') --out;
  return put(out, "S");
}

inline char* put_months(char* out, std::int32_t months) {
  return months == 0 ? put(out, "P0D")
                     : put_unit(put_unit(put(out, "P"), months / 12, "Y"), months % 12, "M");
}

template <std::int64_t PerSecond>
char* put_duration(char* out, std::int64_t count) {
  return put_clock(put(out, "P"), count / PerSecond, count % PerSecond * (nanos_per_second / PerSecond));
}

inline char* put_calendar_interval(char* out, std::int32_t months, std::int32_t days, std::int64_t nanos) {
  out = put_unit(put_unit(put(out, "P"), months, "M"), days, "D");
  return nanos == 0 && (months != 0 || days != 0)
             ? out
             : put_clock(out, nanos / nanos_per_second, nanos % nanos_per_second);
}

}  // namespace cpp_jsonl
