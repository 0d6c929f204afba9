#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "correlator/store/database.hpp"

// The alerts that wait in the database for their webhooks. An alert is raised in the transaction
// that stores its cause, so none is lost. It runs on that transaction's thread.
namespace canary {

// The `data` of a webhook's body; docs/operating.md describes it.
struct AlertData {
  std::optional<std::string> environment;
  std::optional<std::string> run;
  std::string summary;
  std::optional<std::string> node;
  std::optional<RawJson> endpoint;
  std::optional<std::map<std::string, std::string>> labels;
  std::optional<std::vector<std::int64_t>> incidents;
  std::map<std::string, PortSet> open_ports;  // by check
  std::string link;                           // added when it is posted

  void fields(JsonFields& json);
};

// Queues it for each webhook, unless one with that `key` was raised or its environment is archived.
// Returns whether it did.
bool raise_alert(Transaction& transaction, const std::optional<std::string>& key,
                 const std::string& type, const AlertData& data);

}  // namespace canary
