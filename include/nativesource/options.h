// The options that a user gave to a source.
#pragma once

#include <algorithm>
#include <charconv>
#include <concepts>
#include <initializer_list>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "nativesource/error.h"
#include "nativesource/file_system.h"
#include "nativesource/text.h"

namespace nativesource {

/// Options by key. Keys match without case. Values may be secrets, so errors do not show them.
class Options {
 public:
  Options() = default;
  explicit Options(detail::HostFiles host) : host_(host) {}
  Options(std::initializer_list<std::pair<std::string_view, std::string_view>> entries) {
    for (const auto& [key, value] : entries) set(key, value);
  }

  void set(std::string_view key, std::string_view value) { entries_[detail::lower_case(key)] = value; }

  std::optional<std::string> get(std::string_view key) const {
    const auto found = entries_.find(detail::lower_case(key));
    if (found == entries_.end()) return std::nullopt;
    return found->second;
  }

  std::string require(std::string_view key) const {
    if (auto value = get(key)) return *value;
    fail("the option '", key, "' is required");
  }

  /// An option as an integer or a floating-point number. Surrounding spaces are ignored.
  template <class Number>
  std::optional<Number> parse(std::string_view key) const {
    const auto value = get(key);
    if (!value) return std::nullopt;
    auto text = detail::trim(*value);
    if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
    Number number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error == std::errc() && end == text.data() + text.size()) return number;
    if constexpr (std::integral<Number>) {
      using Limits = std::numeric_limits<Number>;
      fail("the option '", key, "' is not a valid integer from ", +Limits::min(), " to ", +Limits::max());
    }
    fail("the option '", key, "' is not a valid number");
  }

  /// An option that is `true` or `false`, in any case.
  std::optional<bool> boolean(std::string_view key) const {
    return choice<bool>(key, {{"true", true}, {"false", false}});
  }

  /// An option that is one of a few words, in any case.
  template <class T>
  std::optional<T> choice(std::string_view key,
                          std::initializer_list<std::pair<std::string_view, T>> choices) const {
    const auto text = get(key);
    if (!text) return std::nullopt;
    std::string words;
    for (const auto& [word, value] : choices) {
      if (detail::equal_without_case(word, detail::trim(*text))) return value;
      words.append(words.empty() ? "" : ", ").append(word);
    }
    fail("the option '", key, "' must be one of: ", words);
  }

  /// Fails if there is an option other than the `known` ones, which is usually a misspelling.
  void refuse_unknown(std::initializer_list<std::string_view> known) const {
    auto unknown = entries_;
    std::string names;
    for (const auto name : known) {
      unknown.erase(detail::lower_case(name));
      names.append(names.empty() ? "the options are: " : ", ").append(name);
    }
    if (unknown.empty()) return;
    fail("unknown option '", unknown.begin()->first, "'; ", names.empty() ? "there are no options" : names);
  }

  /// The keys, in lower case and in order, with their values.
  const std::map<std::string, std::string>& entries() const { return entries_; }

  /// The files that the source may use while it infers, plans and commits.
  std::shared_ptr<FileSystem> files() const { return std::make_shared<FileSystem>(host_); }

 private:
  detail::HostFiles host_;
  std::map<std::string, std::string> entries_;
};

}  // namespace nativesource
