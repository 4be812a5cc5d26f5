// The calls of a source that is a catalog.
#pragma once

#include "nativesource/catalog.h"
#include "nativesource/objects/pushdown_codec.h"

namespace nativesource::detail {

template <Catalog S>
wire::Builder list_namespaces([[maybe_unused]] S& source) {
  std::vector<Namespace> namespaces(1);
  if constexpr (requires { &S::namespaces; }) namespaces = source.namespaces();
  return encode_paths(namespaces);
}

/// `call` is ListNamespaces, ListTables or FindTable.
template <Catalog S>
wire::Builder catalog_call(S& source, int call, const wire::Message& request) {
  if (call == wire::Call::ListNamespaces) return list_namespaces(source);
  const Namespace where = decode_names(request.bytes(wire::FindTable::Namespace));
  if (call == wire::Call::ListTables) return encode_names(source.tables(where));
  const std::optional<Options> table =
      source.find_table(where, std::string(request.bytes(wire::FindTable::Name)));
  if (!table) return {};
  return encode_map(wire::FoundTable::Options, table->entries()).boolean(wire::FoundTable::Found, true);
}

}  // namespace nativesource::detail
