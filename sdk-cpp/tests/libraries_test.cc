#include <dlfcn.h>

#include <filesystem>

#include "host.h"

namespace libraries {

TEST(Libraries, TwoAndACopyKeepTheirOwnSourcesAndErrors) {
  const std::string prefix = LIBRARIES "/libspark_datasource_";
  const std::string copy = LIBRARIES "/../copy_of_cpp_range.so";
  std::filesystem::copy_file(prefix + "cpp_range.so", copy,
                             std::filesystem::copy_options::overwrite_existing);
  std::vector<decltype(&spark_ds_last_error)> errors;
  for (const auto& path : {prefix + "cpp_range.so", prefix + "cpp_jsonl.so", copy}) {
    void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    ASSERT_NE(library, nullptr) << dlerror();
    const auto request = Builder().integer(2, 1).message(10, data_source(std::to_string(errors.size())));
    void* handle = nullptr;
    const auto open = reinterpret_cast<decltype(&spark_ds_open)>(dlsym(library, "spark_ds_open"));
    EXPECT_NE(open(&host, bytes_of(request), std::ssize(request.str()), keep_reply, nullptr, &handle), 0);
    errors.push_back(reinterpret_cast<decltype(&spark_ds_last_error)>(dlsym(library, "spark_ds_last_error")));
  }
  EXPECT_STREQ(errors[0](), "this library has no source named '0'; it has: cpp_range");
  EXPECT_STREQ(errors[1](), "this library has no source named '1'; it has: cpp_jsonl");
  EXPECT_STREQ(errors[2](), "this library has no source named '2'; it has: cpp_range");
}

}  // namespace libraries
