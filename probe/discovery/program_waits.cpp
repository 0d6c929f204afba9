#include "probe/discovery/program_waits.hpp"

#include <sys/xattr.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <vector>

#include "probe/discovery/image_tools.hpp"
#include "probe/discovery/traffic_counters.hpp"

namespace canary {
namespace {

constexpr Duration listing_spacing = 100ms;
constexpr Duration look_spacing = 200ms;
constexpr std::size_t max_processes_listed = 16;
constexpr std::size_t max_files_listed = 256;

// Those of the process and its descendants.
ProgramSockets sockets_of(pid_t program) {
  ProgramSockets sockets;
  std::vector processes{std::to_string(program)};
  for (std::size_t i = 0; i < std::min(processes.size(), max_processes_listed); ++i) {
    const auto folder = "/proc/" + processes[i];
    for (const auto& file : entries_of(folder + "/fd", max_files_listed)) {
      std::error_code ignored;
      const std::string target = std::filesystem::read_symlink(file, ignored);
      if (target.starts_with("socket:[")) sockets[target.substr(8, target.size() - 9)] = file;
    }
    const auto children = start_of_file(folder + "/task/" + processes[i] + "/children", 4096);
    for (auto& child : split_words(children)) processes.push_back(std::move(child));
  }
  return sockets;
}

Awaited awaited_by(ProgramSockets sockets) {
  std::optional<Awaited> awaited;
  const auto add = [&](Awaited one) { awaited = std::max(awaited, std::optional(one)); };
  // The tables are slow to read, and a socket's protocol often says enough.
  std::erase_if(sockets, [&](const auto& entry) {
    char name[32] = "";
    getxattr(entry.second.c_str(), "system.sockprotoname", name, sizeof name - 1);
    const std::string_view protocol(name);
    if (protocol.empty() || (protocol.starts_with("TCP") && !has_no_connections())) return false;
    if (protocol.starts_with("TCP")) add(Awaited::packet);
    if (protocol.starts_with("UDP")) add(Awaited::resolver);
    return true;
  });
  constexpr std::size_t state_column = 3;
  constexpr std::size_t inode_column = 9;
  constexpr std::string_view syn_sent = "02";
  for (const std::string table : {"tcp", "tcp6", "udp", "udp6"}) {
    std::ifstream file("/proc/net/" + table);
    for (std::string line; !sockets.empty() && std::getline(file, line);) {
      const auto is_in_line = [&](auto& one) { return line.find(one.first) != std::string::npos; };
      if (std::ranges::none_of(sockets, is_in_line)) continue;
      const auto row = split_words(line);
      if (row.size() <= inode_column || sockets.erase(row[inode_column]) == 0) continue;
      add(table.starts_with("udp")        ? Awaited::resolver
          : row[state_column] == syn_sent ? Awaited::packet
                                          : Awaited::answer);
    }
  }
  return awaited.value_or(Awaited::program);
}

}  // namespace

bool ProgramWait::may_stop(pid_t program, Duration slept) {
  if (packet_wait() == Duration()) return may_stop_waiting(Awaited::program, slept);
  if (slept >= next_listing_) {
    next_listing_ = slept + listing_spacing;
    auto sockets = sockets_of(program);
    if (sockets != sockets_) changed_at_ = slept;
    sockets_ = std::move(sockets);
  }
  // A look-up opens new sockets as it goes on, and its wait does not start again.
  const bool was_looking_up = awaited_ == Awaited::resolver;
  if (slept < next_look_ || (slept - changed_at_ < packet_wait() && !was_looking_up)) return false;
  next_look_ = slept + look_spacing;
  awaited_ = awaited_by(sockets_);
  return may_stop_waiting(awaited_, awaited_ == Awaited::packet ? slept - changed_at_ : slept);
}

}  // namespace canary
