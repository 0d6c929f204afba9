#undef SPDLOG_COMPILED_LIB
#include <spdlog/spdlog.h>
