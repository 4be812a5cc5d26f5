// Values as JSON text. Each function writes at `out`, which has room, and returns the new end.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace cpp_jsonl {

/// Room for any value that is not a string or a binary.
inline constexpr std::size_t scalar_room = 96;

inline char* put(char* out, std::string_view text) { return std::copy(text.begin(), text.end(), out); }

inline char* put_integer(char* out, std::int64_t value) { return std::to_chars(out, out + 20, value).ptr; }

inline char* put_digits(char* out, std::uint64_t value, int count) {
  for (int i = count - 1; i >= 0; --i, value /= 10) out[i] = static_cast<char>('0' + value % 10);
  return out + count;
}

/// The shortest digits that read back as the value, laid out as Java does: 0.1, 100.0, 1.0E300.
template <class Float>
char* put_float(char* out, Float value) {
  if (std::isnan(value)) return put(out, R"("NaN")");
  if (std::isinf(value)) return put(out, value < 0 ? R"("-Infinity")" : R"("Infinity")");
  const double size = std::fabs(value);
  if (size == 0 || (size >= 1e-3 && size < 1e7)) {
    char* end = std::to_chars(out, out + 32, value, std::chars_format::fixed).ptr;
    return std::find(out, end, '.') == end ? put(end, ".0") : end;
  }
  char* const end = std::to_chars(out, out + 32, value, std::chars_format::scientific).ptr;
  char* mark = std::find(out, end, 'e');
  int exponent = 0;
  std::from_chars(mark + (mark[1] == '+' ? 2 : 1), end, exponent);
  if (std::find(out, mark, '.') == mark) mark = put(mark, ".0");
  return put_integer(put(mark, "E"), exponent);
}

/// Puts the point before the last `scale` of the digits.
inline char* put_scaled(char* out, bool is_negative, std::string_view digits, int scale) {
  const auto whole = std::ssize(digits) - scale;
  if (is_negative) *out++ = '-';
  if (whole <= 0) return put(std::fill_n(put(out, "0."), -whole, '0'), digits);
  out = put(out, digits.substr(0, whole));
  return scale == 0 ? out : put(put(out, "."), digits.substr(whole));
}

inline char* put_decimal(char* out, __int128_t unscaled, int scale) {
  constexpr std::uint64_t ten_to_19 = 10'000'000'000'000'000'000U;
  const auto size = unscaled < 0 ? -static_cast<__uint128_t>(unscaled) : static_cast<__uint128_t>(unscaled);
  std::array<char, 40> buffer{};
  char* const first = buffer.data();
  // Dividing 128 bits is slow, and most values do without.
  char* const last =
      size < ten_to_19
          ? std::to_chars(first, first + 20, static_cast<std::uint64_t>(size)).ptr
          : put_digits(std::to_chars(first, first + 20, static_cast<std::uint64_t>(size / ten_to_19)).ptr,
                       static_cast<std::uint64_t>(size % ten_to_19), 19);
  return put_scaled(out, unscaled < 0, {first, last}, scale);
}

inline char* put_uuid(char* out, std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) *out++ = '-';
    const auto byte = static_cast<unsigned char>(bytes[i]);
    *out++ = digits[byte >> 4];
    *out++ = digits[byte & 0xF];
  }
  return out;
}

/// Whether one of eight bytes is a control character, a quote or a backslash.
inline bool needs_escape(std::uint64_t bytes) {
  constexpr std::uint64_t ones = 0x0101010101010101;
  const auto below = [](std::uint64_t word, std::uint64_t limit) { return (word - ones * limit) & ~word; };
  return ((below(bytes, 0x20) | below(bytes ^ (ones * '"'), 1) | below(bytes ^ (ones * '\\'), 1)) &
          (ones * 0x80)) != 0;
}

/// Needs six bytes for each of `text`. The quotes are the caller's.
inline char* put_escaped(char* out, std::string_view text) {
  while (!text.empty()) {
    std::uint64_t word = 0;
    if (text.size() >= sizeof word) {
      std::memcpy(&word, text.data(), sizeof word);
      if (!needs_escape(word)) {
        std::memcpy(out, &word, sizeof word);
        out += sizeof word;
        text.remove_prefix(sizeof word);
        continue;
      }
    }
    const auto byte = static_cast<unsigned char>(text.front());
    text.remove_prefix(1);
    if (byte >= 0x20 && byte != '"' && byte != '\\') {
      *out++ = static_cast<char>(byte);
    } else if (const auto known = std::string_view("\"\\\b\f\n\r\t").find(static_cast<char>(byte));
               known != std::string_view::npos) {
      *out++ = '\\';
      *out++ = "\"\\bfnrt"[known];
    } else {
      out = put(out, byte < 0x10 ? "\\u000" : "\\u001");
      *out++ = "0123456789ABCDEF"[byte & 0xF];
    }
  }
  return out;
}

/// Needs four bytes for each three of `bytes`, rounded up.
inline char* put_base64(char* out, std::string_view bytes) {
  constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const auto left = bytes.size() - at;
    const auto byte = [&](std::size_t i) {
      return i < left ? static_cast<unsigned char>(bytes[at + i]) : 0U;
    };
    const auto bits = byte(0) << 16 | byte(1) << 8 | byte(2);
    *out++ = alphabet[bits >> 18];
    *out++ = alphabet[bits >> 12 & 63];
    *out++ = left > 1 ? alphabet[bits >> 6 & 63] : '=';
    *out++ = left > 2 ? alphabet[bits & 63] : '=';
  }
  return out;
}

}  // namespace cpp_jsonl
