#define FMT_HEADER_ONLY
#include <fmt/format.h>
