#include "common/evidence/sighting_csv.hpp"

#include "common/base/json_fields.hpp"
#include "common/base/text.hpp"
#include "common/evidence/token.hpp"

namespace canary {
namespace {

// The members of a sighting that have a column. A cell shows any value that is not a string as
// JSON.
struct CsvRow {
  RawJson time, node, seq, protocol, source, name, environment, run, check, detail;
  CANARY_FIELDS(time, node, seq, protocol, source, name, environment, run, check, detail)
};

std::string csv_cell(const RawJson& value) {
  if (value.is_null()) return "";
  const bool is_string = value.text.starts_with('"');
  const auto text = scrub_tokens(is_string ? from_json<std::string>(value.text) : value.text);
  std::string cell;
  bool may_start_a_cell = true;
  for (const char letter : text) {
    if (may_start_a_cell && std::string_view("=+-@").find(letter) != std::string_view::npos)
      cell += '\'';
    // Where the separator is a semicolon, a spreadsheet splits our cells there.
    may_start_a_cell = letter == ';' || (may_start_a_cell && (letter == ' ' || letter == '"'));
    cell.append(letter == '"' ? 2 : 1, letter);
  }
  return cell.find_first_of("\",;") == std::string::npos ? cell : '"' + cell + '"';
}

}  // namespace

std::string csv_rows(const RawJson& sightings) {
  std::string text;
  for (const auto& row : from_json<std::vector<CsvRow>>(sightings.text)) {
    std::vector<std::string> cells;
    for (const auto* value : {&row.time, &row.node, &row.seq, &row.protocol, &row.source, &row.name,
                              &row.environment, &row.run, &row.check, &row.detail})
      cells.push_back(csv_cell(*value));
    text += join(cells, ",") + "\r\n";
  }
  return text;
}

}  // namespace canary
