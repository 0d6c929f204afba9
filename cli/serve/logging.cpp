#include "cli/serve/logging.hpp"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "common/base/json_fields.hpp"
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

class ScrubbingFormatter : public spdlog::formatter {
 public:
  explicit ScrubbingFormatter(bool json) : json_(json) {}

  void format(const spdlog::details::log_msg& entry, spdlog::memory_buf_t& out) override {
    auto message = scrub_tokens({entry.payload.data(), entry.payload.size()});
    std::ranges::replace(message, '\n', ' ');
    const auto time = format_time(std::chrono::floor<Duration>(entry.time));
    const auto level = fmt::to_string(spdlog::level::to_string_view(entry.level));
    const auto line = json_ ? to_json(LogLine{time, level, message})
                            : time + " " + level + " " + printable(message, 2000);
    out.append(line);
    out.push_back('\n');
  }

  [[nodiscard]] std::unique_ptr<formatter> clone() const override {
    return std::make_unique<ScrubbingFormatter>(json_);
  }

 private:
  bool json_;
};

}  // namespace

void set_up_logging(bool json) {
  const auto logger = spdlog::stderr_logger_mt("canary");
  logger->set_formatter(std::make_unique<ScrubbingFormatter>(json));
  spdlog::set_default_logger(logger);
}

}  // namespace canary
