#pragma once

#include <fmt/core.h>

#include <string_view>

// The server's log. Safe on any thread.
namespace canary {

// `level` is "info", "warning" or "error".
using LogWriter = void (*)(std::string_view level, std::string_view message);

// Until one is set, messages are dropped: only a writer that removes tokens may print them.
void set_log_writer(LogWriter writer);
void write_log(std::string_view level, fmt::string_view format, fmt::format_args values);

template <typename... Values>
void log_info(fmt::format_string<Values...> format, Values&&... values) {
  write_log("info", format, fmt::make_format_args(values...));
}
template <typename... Values>
void log_warning(fmt::format_string<Values...> format, Values&&... values) {
  write_log("warning", format, fmt::make_format_args(values...));
}
template <typename... Values>
void log_error(fmt::format_string<Values...> format, Values&&... values) {
  write_log("error", format, fmt::make_format_args(values...));
}

}  // namespace canary
