#include "launcher/containers/engine_helper.hpp"

#include <fmt/core.h>

#include <numeric>
#include <thread>

#include "common/base/bytes.hpp"
#include "common/base/crypto.hpp"
#include "common/base/text.hpp"
#include "launcher/check/interruption.hpp"

namespace canary {
namespace {

// A tar archive of one executable file, which is how `cp -` takes it.
std::string archive_of(const std::string& name, const std::string& program) {
  constexpr std::size_t block = 512;
  constexpr std::size_t name_bytes = 100;
  constexpr std::size_t checksum_at = 148;
  auto header = name;
  header.resize(name_bytes);
  // The mode, owner, group, size and time; blanks for the checksum; and the type of a plain file.
  header += fmt::format("0000755 0000000 0000000 {:011o} {:011o} {:8}0", program.size(), 0, "");
  header.resize(block);
  header.replace(checksum_at, 7,
                 fmt::format("{:07o}", std::accumulate(header.begin(), header.end(), 0)));
  return header + program + std::string(3 * block - program.size() % block, '\0');
}

// Removes the helper when it goes.
class EngineHelper {
 public:
  explicit EngineHelper(Tool engine) : engine_(std::move(engine)) {}
  EngineHelper(const EngineHelper&) = delete;
  EngineHelper& operator=(const EngineHelper&) = delete;

  ~EngineHelper() {
    try {
      if (!client || !client->end()) remove();
    } catch (const std::exception&) {
      return;  // the engine's client is gone, so nothing more can be done
    }
  }

  const std::string name = std::string(helper_name_prefix) + to_hex(random_bytes(6));
  std::unique_ptr<BackgroundChild> client;  // it exits once the engine has removed the helper

 private:
  void remove() const {
    // The engine finishes a `create` whose client was killed.
    if (is_interrupted() && !client) std::this_thread::sleep_for(1s);
    for (const auto until = boot_clock() + 5s; boot_clock() < until;) {
      static_cast<void>(engine_.call({"rm", "--force", "--volumes", name}));
      if (!engine_.call({"container", "inspect", name}).succeeded) return;
      std::this_thread::sleep_for(100ms);
    }
  }

  Tool engine_;
};

[[noreturn]] void fail_to_start(const std::string& complaint) {
  throw Obstacle("A helper container could not bring the probe in: " + complaint + ".");
}

std::string output_of(const ToolReply& reply) {
  if (!reply.succeeded) fail_to_start(reply.complaint);
  return std::string(trim(reply.output));
}

std::string probe_for_image(const Tool& engine, const std::string& image,
                            const ProbePrograms& programs) {
  const auto architecture =
      output_of(engine.call({"image", "inspect", "--format={{.Architecture}}", image}));
  auto program = probe_file(programs, architecture.starts_with("arm") ? "aarch64" : "x86_64");
  if (program.empty()) fail_to_start("there is no probe for " + architecture);
  return program;
}

}  // namespace

Helper start_engine_helper(const Tool& engine, const InspectedContainer& container,
                           const ProbePrograms& programs) {
  const auto program = probe_for_image(engine, container.image_id, programs);
  const auto helper = std::make_shared<EngineHelper>(engine);
  // No other container has a file of this name.
  const auto file = "/" + helper->name;
  output_of(engine.call(
      Words{"create", "--rm", "--interactive", "--name=" + helper->name, "--entrypoint=" + file} +
      helper_options(container) + Words{container.image_id, "--share"}));
  output_of(engine.call({"cp", "-", helper->name + ":/"}, archive_of(helper->name, program)));
  helper->client = engine.start({"start", "--attach", "--interactive", helper->name});
  const auto shared = SharedProbe::parse(helper->client->line, file);
  if (!shared) fail_to_start(last_line_of("it did not start\n" + helper->client->errors));
  output_of(
      engine.call({"exec", "--user=" + container.user, container.id, shared->path, "--version"}));
  return {shared->path, helper};
}

}  // namespace canary
