// Listing the tables of a source.
#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <vector>

#include "nativesource/options.h"

namespace nativesource {

/// Where tables are: one exact name for each level, and none at the root.
using Namespace = std::vector<std::string>;

/// A source with several tables. The host opens it with the user's options, which name no table. It opens
/// a table as the same source with more options, so nothing else needs to know of the catalog.
///
/// `tables` lists those directly in a namespace, and an unknown namespace has none. `find_table` gives the
/// options to add, or nothing if there is no such table. Its names are a user's text, so do not take them
/// for a path or a query.
///
/// This member is optional, and must not be an overload or a template:
///
///     // Every namespace that can hold tables. By default that is the root alone.
///     std::vector<Namespace> namespaces();
template <class S>
concept Catalog = requires(S& source, const Namespace& where, const std::string& table) {
  { source.tables(where) } -> std::convertible_to<std::vector<std::string>>;
  { source.find_table(where, table) } -> std::convertible_to<std::optional<Options>>;
};

}  // namespace nativesource
