// A file format of four-letter words without separators. A word belongs to the range of its first byte.
#pragma once

#include <nativesource/nativesource.h>

#include <fstream>

namespace ns = nativesource;

struct Words {
  static constexpr std::string_view name = "words";
  static constexpr ns::Operations operations{.file_read = true, .file_write = true};
  static constexpr std::array spark_settings{ns::SparkSetting{"zone", "spark.sql.session.timeZone"}};
  static constexpr auto hints_seen = ns::Metric::count("hints", "hints seen").of_reads();
  static constexpr std::array metrics{hints_seen};

  struct Reader {
    std::string trouble;
    NLOHMANN_DEFINE_TYPE_INTRUSIVE(Reader, trouble)

    ns::Batches read(const ns::FileRange& range, const ns::ReadRequest& request) const {
      const auto metric = trouble == "metric" ? ns::Metric::count("other", "") : hints_seen;
      request.task.counter(metric).add(request.scan.predicates.size());
      const auto text = ns::detail::concatenate(std::ifstream(range.path).rdbuf());
      arrow::StringBuilder builder;
      for (auto at = (range.start + 3) / 4 * 4; at < std::min<std::uint64_t>(range.end(), text.size());
           at += 4)
        ns::check(builder.Append(text.substr(at, 4)));
      const auto words = ns::unwrap(builder.Finish());
      return arrow::RecordBatch::Make(request.scan.schema, words->length(),
                                      arrow::ArrayVector(request.scan.schema->num_fields(), words));
    }
  };

  /// Leaves an empty file behind at each step.
  struct Careless {
    std::string trouble;
    NLOHMANN_DEFINE_TYPE_INTRUSIVE(Careless, trouble)

    Careless open(const std::filesystem::path& path, const ns::DataWriterRequest& /*request*/) const {
      const std::ofstream created(path, std::ios::app);
      if (trouble == "open") ns::fail("trouble in open");
      return *this;
    }
    void write(const ns::Batch& /*batch*/) {}
    void commit() {}
    static void abort() { ns::fail("trouble in abort"); }
  };

  explicit Words(const ns::Options& options) : trouble(options.get("trouble").value_or("")) {}

  bool supports(ns::Capability capability) const {
    return trouble != "read only" || capability == ns::Capability::FileRead;
  }
  static bool splittable() { return true; }
  static std::shared_ptr<arrow::Schema> infer_file_schema(const std::vector<std::filesystem::path>& paths) {
    return paths.empty() ? nullptr : arrow::schema({arrow::field(paths[0].stem(), arrow::utf8())});
  }
  Reader plan_file_reads(const ns::ScanRequest& /*request*/) const { return {trouble}; }
  Careless plan_file_writes(const std::shared_ptr<arrow::Schema>& /*schema*/) const { return {trouble}; }

  std::string trouble;
};
