#include "correlator/api/run_access.hpp"

#include "evidence/text.hpp"

namespace canary {

std::string require_run(Transaction& transaction, const ApiKey& key, std::string_view run) {
  auto id = to_lower(printable(run, 80));
  const auto row = transaction.run("find_run", {id});
  if (row.is_null() || (key.role == Role::run && row.at("opened_by") != key.id)) {
    throw Refusal(404, "There is no run '" + id + "'.\n`canary run list` shows the latest.");
  }
  return id;
}

Json verdict_document(Transaction& transaction, const std::string& run) {
  auto row = transaction.run("show_run", {run});
  Json document{{"run", run},
                {"environment", row.at("environment")},
                {"verdict", nullptr},
                {"reasons", Json::array({"The run is still open."})},
                {"checks", Json::array()},
                {"coverage", {{"complete", false}, {"gaps", Json::array()}}},
                {"untested", Json::array()}};
  if (!row.at("document").is_null()) document.update(row.at("document"));
  row.erase("document");
  document.update(row);
  return document;
}

}  // namespace canary
