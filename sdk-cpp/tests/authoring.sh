#!/usr/bin/env bash
# Builds the template outside the repository, together with the code of the C++ guides, and checks the
# compiler's messages for unfinished sources.
set -euo pipefail
sdk=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
template=$sdk/sdk-cli/src/main/resources/templates/cpp
project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT
cd "$project"

for file in "$template"/*.template; do
  text=$(<"$file")
  text=${text//'{{name}}'/squares}
  printf '%s\n' "${text//'{{sdk}}'/"$sdk"}" >"$(basename "$file" .template)"
done
(($(wc -l <source.cc) <= 60))

# The guide's first example is the template. The others follow it.
guides=("$sdk/docs/cpp.md" "$sdk/docs/cpp-pushdown.md")
examples() { awk -v only="$1" '/^```/ { inside = $0 == "```cpp"; n += inside; next } inside && (only == (n == 1))' "${guides[@]}"; }
diff source.cc <(examples 1)
examples 0 >>source.cc

cat >unfinished.cc <<'END'
#include <nativesource/nativesource.h>
struct Unfinished {
  static constexpr std::string_view name = "unfinished";
  static constexpr nativesource::Operations operations{.scan = true, .micro_batch = true, .batch_write = true,
                                                       .admission_control = true, .file_read = true, .file_write = true,
                                                       .catalog = true, .nested_fields = true, .aggregates = true, .top_n = true};
  explicit Unfinished(const nativesource::Options&) {}
};
struct Nameless {};
struct Miscounted : Unfinished {
  using Unfinished::Unfinished;
  static constexpr auto metric = nativesource::Metric::count("a b", "");
  static constexpr std::array metrics{metric, metric};
};
NATIVESOURCE_EXPORT(Unfinished, Nameless, Miscounted);
END
cat >>CMakeLists.txt <<'END'
nativesource_add_library(unfinished EXCLUDE_FROM_ALL unfinished.cc)
END

cmake -B build -DCMAKE_BUILD_TYPE=None
cmake --build build
diff <(nm -D --defined-only --format=just-symbols build/libspark_datasource_squares.so) \
  <(printf 'spark_ds_%s\n' abi_version call close last_error open stream)

if cmake --build build --target spark_datasource_unfinished &>errors; then exit 1; fi
for message in 'declares `.scan`' 'declares `.micro_batch`' 'declares a write' 'A source needs' \
  'declares `.admission_control`' 'declares `.file_read`' 'declares `.file_write`' 'name has only' 'Two metrics' \
  'declares `.catalog`' 'declares `.nested_fields`' 'declares `.aggregates`' 'declares `.top_n`'; do
  grep -F "static assertion failed" errors | grep -F "$message" || { cat errors; exit 1; }
done
