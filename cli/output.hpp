#pragma once

#include <string>
#include <utility>
#include <vector>

#include "common/base/json_fields.hpp"

// Everything that commands print. A failed write to standard output throws, so that the command
// cannot exit with 0. `print_problem` is safe on any thread, and the rest is for the main one.
namespace canary {

// Unchanged: for plans, scripts and JSON.
void print_raw(std::string_view text);

// Text for people: without tokens, and without control characters that a terminal would act on.
std::string for_terminal(std::string_view text);
void print_line(std::string_view text);
// To standard error, after the program's name.
void print_problem(std::string_view text);

// On one line.
void print_json(const auto& document) { print_raw(to_json(document) + "\n"); }

// The document if `json` is set, and otherwise the text.
void print_result(const auto& document, bool json, std::string_view text) {
  if (json) return print_json(document);
  print_line(text);
}

// How many of a terminal's columns the text takes once it is printed.
std::size_t columns_of(std::string_view text);

using Table = std::vector<std::vector<std::string>>;
// One line for each row, with the columns aligned.
std::vector<std::string> aligned(const Table& table);

// Any JSON object, with its members in their order. It is for printing what the server sent.
struct RawObject {
  std::vector<std::pair<std::string, RawJson>> members;

  // Null if there is no such member.
  [[nodiscard]] RawJson operator[](std::string_view key) const;
};
void write_json(JsonNode& node, const RawObject& object);
void read_json(const JsonNode& node, RawObject& object);

// For a table: a string without its quotes, null as "-", and anything else as JSON.
std::string cell(const RawJson& value);

void print_objects(const std::vector<RawObject>& objects, bool json,
                   const std::vector<std::string>& columns);

// As JSON Lines, or as a table of the JSON members that `columns` names.
void print_list(const auto& rows, bool json, const std::vector<std::string>& columns) {
  print_objects(from_json<std::vector<RawObject>>(to_json(rows)), json, columns);
}

}  // namespace canary
