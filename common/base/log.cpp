#include "common/base/log.hpp"

#include <atomic>

namespace canary {
namespace {

constinit std::atomic<LogWriter> log_writer = nullptr;

}  // namespace

void set_log_writer(LogWriter writer) { log_writer = writer; }

void write_log(std::string_view level, fmt::string_view format, fmt::format_args values) {
  if (const auto writer = log_writer.load()) writer(level, fmt::vformat(format, values));
}

}  // namespace canary
