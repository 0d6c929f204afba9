#include "launcher/check/loading.hpp"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <utility>

#include "common/base/bytes.hpp"
#include "common/base/crypto.hpp"
#include "common/model/report/markers.hpp"

namespace canary {
namespace {

constexpr std::size_t max_argument_bytes = 128 << 10;
// Under the 64 KiB to which some services limit a command.
constexpr std::size_t piece_bytes = 60'000;

// Empty if the server has no program for that processor.
std::string download_probe(const Client& client, const std::string& processor) {
  std::string program;
  try {
    retry_during_outage([&] { program = client.clone().send("GET", "/v1/probes/" + processor); });
  } catch (const ApiError& error) {
    if (error.status != 404) throw;
  }
  return program;
}

std::vector<std::string> pieces_of(const std::string& program) {
  std::vector<std::string> pieces;
  for (std::size_t at = 0; at < program.size(); at += piece_bytes)
    pieces.push_back(program.substr(at, piece_bytes));
  return pieces;
}

std::vector<std::string> arguments_with_program(const std::string& script,
                                                const ProbePrograms& programs,
                                                const std::string& processor) {
  auto arguments = pieces_of(encoded_probe(programs, processor));
  arguments.insert(arguments.begin(), {script, "sh", processor});
  arguments.emplace_back();  // a COMMAND that runs only its last argument then does nothing
  return arguments;
}

// Writes the program to a file in the sandbox, with one call of COMMAND for each piece. It stops if
// the file disappears between calls. Returns false if COMMAND must not run again.
bool store_in_pieces(const std::string& program, const std::string& path,
                     const RunCommand& run_command) {
  constexpr std::string_view stored = "#canary: stored";
  const auto pieces = pieces_of(program);
  const auto partial = shell_quoted(path + "." + to_hex(random_bytes(8)));
  for (const auto& piece : pieces) {
    const auto output = run_command({fmt::format(
        "PATH=$PATH:/usr/bin:/bin; {} && echo {} >>{} && {} && echo '{}'",
        &piece == &pieces.front() ? "set -C && : >" + partial : "[ -f " + partial + " ]",
        shell_quoted(piece), partial,
        &piece == &pieces.back() ? "mv -f " + partial + " " + shell_quoted(path) : ":", stored)});
    if (!output || output->find(stored) == std::string::npos) return output.has_value();
  }
  return true;
}

}  // namespace

ProbePrograms available_probes(const ProbePrograms& installed, const Client& client) {
  ProbePrograms programs{installed.list, [installed, &client](const std::string& processor) {
                           const auto bytes =
                               installed.list.empty() ? "" : installed.compressed(processor);
                           return bytes.empty() ? download_probe(client, processor) : bytes;
                         }};
  if (!installed.list.empty()) return programs;
  api::ProbeList offered;
  retry_during_outage([&] { offered = client.clone().get<api::ProbeList>("/v1/probes"); });
  for (const auto& probe : offered.probes) programs.list.push_back({probe.processor, probe.sha256});
  return programs;
}

LoaderDialogue::LoaderDialogue(const Plan& plan, const ProbePrograms& programs)
    : run_(plan.run),
      attaches_probe_(plan.local.has_value()),
      programs_(programs),
      input_("echo '#canary:' started " + run_ + "\n" + loader_script(plan, programs) + "ask\n") {}

std::string LoaderDialogue::take_input() { return std::exchange(input_, {}); }

// Each step waits for a marker, since a shell and `head` may read ahead in their input.
void LoaderDialogue::take_output(std::string_view lines) {
  const auto has = [&](const std::string& marker) { return lines.find(marker) != lines.npos; };
  has_answered_ |= has(started_marker(run_));
  if (stage_ == Stage::sending) {
    if (has(ready_marker(run_))) input_ += std::exchange(program_, {});
    if (has(loaded_marker(run_))) stage_ = Stage::loaded;
  } else if (const auto need = is_loaded() ? std::nullopt : LoaderNeed::find(lines, run_)) {
    if (!need->processor.empty())
      program_ = encoded_probe(programs_, need->processor, need->has_gzip);
    if (attaches_probe_) input_ += "canary_options=${canary_options:---attached}; ";
    input_ += fmt::format("receive {}\n", program_.size());
    stage_ = Stage::sending;
  }
}

void deliver_as_arguments(const api::Verbatim<Plan>& plan, const ProbePrograms& programs,
                          const RunCommand& run_command) {
  const auto& run = plan.value.run;
  const auto script = loader_script(plan.value, programs) +
                      script_ending(plan.json.text, programs, Embedding::no_program);
  const auto asking = "if_missing=ask\n" + script;
  require_argument_size(asking);

  utsname machine{};
  uname(&machine);
  auto output = run_command(arguments_with_program(asking, programs, machine.machine));
  auto need = LoaderNeed::find(output.value_or(""), run);
  if (need && need->processor != machine.machine) {
    output = run_command(arguments_with_program(asking, programs, need->processor));
  } else if (output && output->find(run) == std::string::npos) {
    output = run_command({asking});  // COMMAND could not take that many arguments
  }
  need = LoaderNeed::find(output.value_or(""), run);
  if (!need) return;
  if (need->path.empty() ||
      store_in_pieces(encoded_probe(programs, need->processor, need->has_gzip), need->path,
                      run_command)) {
    run_command({script});
  }
}

void require_argument_size(const std::string& text) {
  if (text.size() < max_argument_bytes) return;
  throw std::runtime_error(
      fmt::format("the probe has {} bytes, and Linux allows an argument {}.\nDeliver it on "
                  "standard input, or name fewer targets and ports.",
                  text.size(), max_argument_bytes));
}

}  // namespace canary
