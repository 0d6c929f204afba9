#include "cli/check/loading.hpp"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "cli/this_host.hpp"
#include "common/base/bytes.hpp"
#include "common/base/crypto.hpp"
#include "common/model/report/markers.hpp"

namespace canary {
namespace {

constexpr std::size_t max_argument_bytes = 128 << 10;
// Under the 64 KiB to which some services limit a command.
constexpr std::size_t piece_bytes = 60'000;

// Empty if the server has no such thing.
std::string fetch(const Client& client, const std::string& path) {
  std::string reply;
  try {
    outlast_outage([&] { reply = client.another().send("GET", path); });
  } catch (const ApiError& error) {
    if (error.status != 404) throw;
  }
  return reply;
}

std::vector<std::string> pieces_of(const std::string& program) {
  std::vector<std::string> pieces;
  for (std::size_t at = 0; at < program.size(); at += piece_bytes)
    pieces.push_back(program.substr(at, piece_bytes));
  return pieces;
}

std::vector<std::string> with_program(const std::string& script, const ProbePrograms& programs,
                                      const std::string& processor) {
  auto arguments = pieces_of(encoded_probe(programs, processor));
  arguments.insert(arguments.begin(), {script, "sh", processor});
  arguments.emplace_back();  // a COMMAND that runs only its last argument then does nothing
  return arguments;
}

// It stops at the first piece that finds the file gone. False if COMMAND must not run again.
bool store(const std::string& program, const std::string& path, const Enter& enter) {
  constexpr std::string_view stored = "#canary: stored";
  const auto pieces = pieces_of(program);
  const auto partial = shell_quoted(path + "." + to_hex(random_bytes(8)));
  for (const auto& piece : pieces) {
    const auto output = enter({fmt::format(
        "PATH=$PATH:/usr/bin:/bin; {} && echo {} >>{} && {} && echo '{}'",
        &piece == &pieces.front() ? "set -C && : >" + partial : "[ -f " + partial + " ]",
        shell_quoted(piece), partial,
        &piece == &pieces.back() ? "mv -f " + partial + " " + shell_quoted(path) : ":", stored)});
    if (!output || output->find(stored) == std::string::npos) return output.has_value();
  }
  return true;
}

}  // namespace

ProbePrograms available_probes(const Client& client) {
  const auto own = probes_on_this_host();
  ProbePrograms programs{own.list, [own, &client](const std::string& processor) {
                           const auto bytes = own.list.empty() ? "" : own.compressed(processor);
                           return bytes.empty() ? fetch(client, "/v1/probes/" + processor) : bytes;
                         }};
  if (!own.list.empty()) return programs;
  if (const auto offered = parse_json(fetch(client, "/v1/probes")))
    programs.list = offered->at("probes").get<std::vector<ProbeProgram>>();
  return programs;
}

LoaderDialogue::LoaderDialogue(const Plan& plan, const ProbePrograms& programs)
    : run_(plan.run), programs_(programs), input_(loader_script(plan, programs) + "ask\n") {}

std::string LoaderDialogue::take_input() { return std::exchange(input_, {}); }

// Each step waits for a cue, since a shell and `head` may read ahead in their input.
void LoaderDialogue::hear(std::string_view lines) {
  const auto has = [&](const std::string& cue) { return lines.find(cue) != lines.npos; };
  if (stage_ == Stage::sending) {
    if (has(ready_marker(run_))) input_ += std::exchange(program_, {});
    if (has(loaded_marker(run_))) stage_ = Stage::loaded;
  } else if (const auto need = has_answered() ? std::nullopt : LoaderNeed::find(lines, run_)) {
    if (!need->processor.empty())
      program_ = encoded_probe(programs_, need->processor, need->has_gzip);
    input_ += fmt::format("receive {}\n", program_.size());
    stage_ = Stage::sending;
  }
}

void deliver_as_arguments(const Received<Plan>& plan, const ProbePrograms& programs,
                          const Enter& enter) {
  const auto& run = plan.value.run;
  const auto script = loader_script(plan.value, programs) +
                      script_ending(plan.json, programs, Embedding::no_program);
  const auto asking = "if_missing=ask\n" + script;
  require_fit_for_argument(asking);

  utsname machine{};
  uname(&machine);
  auto output = enter(with_program(asking, programs, machine.machine));
  auto need = LoaderNeed::find(output.value_or(""), run);
  if (need && need->processor != machine.machine) {
    output = enter(with_program(asking, programs, need->processor));
  } else if (output && output->find(run) == std::string::npos) {
    output = enter({asking});  // it could not take so many arguments
  }
  need = LoaderNeed::find(output.value_or(""), run);
  if (!need) return;
  if (need->path.empty() ||
      store(encoded_probe(programs, need->processor, need->has_gzip), need->path, enter)) {
    enter({script});
  }
}

void require_fit_for_argument(const std::string& text) {
  if (text.size() < max_argument_bytes) return;
  throw std::runtime_error(
      fmt::format("the probe has {} bytes, and Linux allows an argument {}.\nDeliver it on "
                  "standard input, or name fewer targets and ports.",
                  text.size(), max_argument_bytes));
}

}  // namespace canary
