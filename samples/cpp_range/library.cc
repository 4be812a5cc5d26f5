#include "range.h"

NATIVESOURCE_EXPORT(cpp_range::Range);
