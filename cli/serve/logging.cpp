#include "cli/serve/logging.hpp"

#include <algorithm>
#include <cstdio>

#include "common/base/json_fields.hpp"
#include "common/base/log.hpp"
#include "common/base/text.hpp"
#include "common/base/time.hpp"
#include "common/evidence/token.hpp"

namespace canary {
namespace {

struct LogLine {
  std::string time;
  std::string level;
  std::string message;
  CANARY_FIELDS(time, level, message)
};

LogLine log_line(std::string_view level, std::string_view message) {
  LogLine line{format_time(wall_clock()), std::string(level), scrub_tokens(message)};
  std::ranges::replace(line.message, '\n', ' ');
  return line;
}

// One call holds the stream's lock, so lines from different threads do not mix.
void print_log_line(const std::string& line) {
  static_cast<void>(std::fputs((line + "\n").c_str(), stderr));
}

void log_as_json(std::string_view level, std::string_view message) {
  print_log_line(to_json(log_line(level, message)));
}

void log_as_text(std::string_view level, std::string_view message) {
  const auto line = log_line(level, message);
  print_log_line(line.time + " " + line.level + " " + printable(line.message, 2000));
}

}  // namespace

void set_up_logging(bool json) { set_log_writer(json ? log_as_json : log_as_text); }

}  // namespace canary
