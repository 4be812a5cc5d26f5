#include "sink.h"

NATIVESOURCE_EXPORT(cpp_jsonl::Sink);
