#include "samples/cpp_range/range.h"
#include "scripted.h"
#include "shop.h"
#include "sources/cpp_jsonl/sink.h"
#include "words.h"

NATIVESOURCE_EXPORT(cpp_range::Range, cpp_jsonl::Sink, Scripted, Typed, Shop, Mall, Words);
