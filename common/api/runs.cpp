#include "common/api/runs.hpp"

namespace canary::api {

void write_json(JsonNode& node, const LooseText& value) { write_json(node, value.text); }

void read_json(const JsonNode& node, LooseText& value) {
  RawJson raw;
  read_json(node, raw);
  value = {raw.text, raw.text.starts_with('[') || raw.text.starts_with('{')};
  if (raw.text.starts_with('"')) read_json(node, value.text);
}

void write_json(JsonNode& node, const PortList& ports) { write_json(node, ports.items); }

void read_json(const JsonNode& node, PortList& ports) {
  LooseText whole;
  read_json(node, whole);
  ports.items = {whole};
  if (whole.is_list_or_object && whole.text.starts_with('[')) read_json(node, ports.items);
}

}  // namespace canary::api
