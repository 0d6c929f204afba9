
#include "common/api/nodes.hpp"
#include "common/base/text.hpp"
#include "correlator/api/call.hpp"
#include "correlator/ingest/ingest.hpp"

namespace canary {
namespace {

HttpResponse add_node(Call& call) {
  const auto name = require_name(call.body<api::NameRequest>().name);
  auto transaction = call.services.store.begin();
  transaction.run("enrol_node", {name});
  const auto key = add_api_key(transaction, "node:" + name, {.role = Role::node, .node = name});
  if (!key) {
    throw Refusal(409, "The node '" + name + "' has a key already.\nFor a new one, first run " +
                           "`canary key revoke node:" + name + "`.");
  }
  transaction.commit();
  return json_response(api::AddedNode{name, *key}, 201);
}

HttpResponse list_nodes(Call& call) {
  auto transaction = call.services.store.begin();
  return json_response(api::NodeList{
      transaction.get<std::vector<api::Verbatim<api::Node>>>("list_nodes", {""}),
      transaction.get<std::vector<api::Verbatim<api::ControlStatus>>>("list_controls")});
}

HttpResponse retire_named_node(Call& call) {
  const auto name = printable(call.subject, 80);
  auto transaction = call.services.store.begin();
  if (!retire_node(transaction, name)) {
    throw Refusal(404, "There is no node '" + name + "'.\n`canary node list` shows them.");
  }
  const auto node = transaction.get<std::vector<RawJson>>("list_nodes", {name}).at(0);
  transaction.commit();
  return json_response(node);
}

HttpResponse receive_shipment(Call& call) {
  if (call.key.role != Role::node) {
    throw Refusal(403, "Only a node's key ships a journal.\nGet one with `canary node add NAME`.");
  }
  return {.body = call.services.receive(call.key.node, call.request.body)};
}

}  // namespace

Routes node_routes() {
  return {{"POST", "/v1/nodes", {}, add_node},
          {"GET", "/v1/nodes", {Role::read}, list_nodes},
          {"POST", "/v1/nodes/*/retire", {}, retire_named_node},
          {"POST", "/v1/journal", {Role::node}, receive_shipment}};
}

}  // namespace canary
