// Write a data source in C++ that Java, Spark, Flink and Trino can use. docs/cpp.md is the guide.
#pragma once

#include <arrow/api.h>

#include "nativesource/batch/convert.h"
#include "nativesource/catalog.h"
#include "nativesource/error.h"
#include "nativesource/export.h"
#include "nativesource/file.h"
#include "nativesource/file_system.h"
#include "nativesource/log.h"
#include "nativesource/metric.h"
#include "nativesource/micro_batch.h"
#include "nativesource/predicate/filter.h"
#include "nativesource/scan.h"
#include "nativesource/source.h"
#include "nativesource/write.h"
