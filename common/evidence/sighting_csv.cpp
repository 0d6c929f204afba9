#include "common/evidence/sighting_csv.hpp"

#include <nlohmann/json.hpp>

#include "common/base/text.hpp"
#include "common/evidence/token.hpp"

namespace canary {
namespace {

std::string csv_cell(const Json& value) {
  if (value.is_null()) return "";
  const auto text = scrub_tokens(value.is_string() ? value.get<std::string>() : dump_json(value));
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

std::string csv_rows(const Json& sightings) {
  const auto columns = split(trim(csv_header), ',');
  std::string text;
  for (const auto& sighting : sightings) {
    std::vector<std::string> cells;
    for (const auto column : columns) cells.push_back(csv_cell(sighting.at(std::string(column))));
    text += join(cells, ",") + "\r\n";
  }
  return text;
}

}  // namespace canary
