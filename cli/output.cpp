#include "cli/output.hpp"

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <clocale>
#include <cstdio>
#include <cwchar>

#include "common/base/files.hpp"
#include "common/base/text.hpp"
#include "common/evidence/token.hpp"

namespace canary {

void print_raw(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw_errno("cannot write to standard output");
  }
}

std::string for_terminal(std::string_view text) {
  const auto scrubbed = scrub_tokens(text);
  std::vector<std::string> lines;
  for (const auto line : split(scrubbed, '\n')) lines.push_back(printable(line, 4000));
  return join(lines, "\n");
}

void print_line(std::string_view text) { print_raw(for_terminal(text) + "\n"); }

void print_problem(std::string_view text) {
  static_cast<void>(std::fputs(("canary: " + for_terminal(text) + "\n").c_str(), stderr));
}

std::size_t columns_of(std::string_view text) {
  // What we print is UTF-8, whatever the user's locale is.
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const auto characters = boost::locale::conv::utf_to_utf<wchar_t>(printable(text, text.size()));
  const locale_t before = uselocale(utf8);
  std::size_t columns = 0;
  for (const wchar_t character : characters) {
    const int width = wcwidth(character);
    columns += width < 0 ? 1 : static_cast<std::size_t>(width);
  }
  uselocale(before);
  return columns;
}

std::vector<std::string> aligned(const Table& table) {
  // A longer cell pushes its own row aside, and not every row of the table.
  constexpr std::size_t max_width = 200;
  std::vector<std::size_t> widths;
  for (const auto& row : table) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (const auto width = columns_of(row[i]); width <= max_width)
        widths[i] = std::max(widths[i], width);
    }
  }
  std::vector<std::string> lines;
  for (const auto& row : table) {
    auto& line = lines.emplace_back();
    for (std::size_t i = 0; i < row.size(); ++i) {
      line += printable(row[i], row[i].size());
      if (i + 1 < row.size())
        line.append(widths[i] - std::min(widths[i], columns_of(row[i])) + 2, ' ');
    }
  }
  return lines;
}

RawJson RawObject::operator[](std::string_view key) const {
  for (const auto& [name, value] : members) {
    if (name == key) return value;
  }
  return {};
}

void write_json(JsonNode& node, const RawObject& object) {
  json_node::set_object(node);
  for (const auto& [key, value] : object.members) write_json(json_node::member(node, key), value);
}

void read_json(const JsonNode& node, RawObject& object) {
  object.members.resize(json_node::object_size(node));
  for (std::size_t i = 0; i < object.members.size(); ++i) {
    const auto [key, value] = json_node::member_at(node, i);
    object.members[i].first = key;
    read_json(value, object.members[i].second);
  }
}

std::string cell(const RawJson& value) {
  if (value.is_null()) return "-";
  return value.text.starts_with('"') ? from_json<std::string>(value.text) : value.text;
}

void print_objects(const std::vector<RawObject>& objects, bool json,
                   const std::vector<std::string>& columns) {
  if (json) {
    for (const auto& object : objects) print_json(object);
    return;
  }
  Table table{columns};
  for (const auto& object : objects) {
    auto& row = table.emplace_back();
    for (const auto& column : columns) row.push_back(cell(object[column]));
  }
  for (const auto& line : aligned(table)) print_line(line);
}

}  // namespace canary
