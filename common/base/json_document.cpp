#include "common/base/json_document.hpp"

#include <map>

#include "common/base/text.hpp"

namespace canary {
namespace {

// Builds a document from the library's parser. The library's own builder has no limit on depth, and
// compares each key of an object with all those before it: minutes of work for a few megabytes.
class DocumentBuilder {
 public:
  Json finish() { return std::move(open_.front().values.front()); }

  bool null() { return add(Json()); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(std::int64_t value) { return add(value); }
  bool number_unsigned(std::uint64_t value) { return add(value); }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool string(std::string& text) { return add(text); }
  bool key(std::string& text) {
    open_.back().keys.push_back(text);
    return true;
  }
  bool start_array(std::size_t /*size*/) {
    open_.emplace_back();
    return open_.size() <= max_json_depth + 1;
  }
  bool start_object(std::size_t size) { return start_array(size); }
  bool end_array() { return add(close().values); }
  bool end_object() { return add(object_of(close())); }
  static bool binary(Json::binary_t& /*value*/) { return false; }
  static bool parse_error(std::size_t /*at*/, const std::string& /*token*/,
                          const Json::exception& /*error*/) {
    return false;
  }

 private:
  struct Container {
    std::vector<std::string> keys;  // none for a list
    Json::array_t values;
  };

  static Json object_of(Container parts) {
    Json object(Json::value_t::object);
    auto& members = object.get_ref<Json::object_t&>();
    members.reserve(parts.keys.size());
    std::map<std::string_view, Json*> by_key;
    for (std::size_t i = 0; i < parts.keys.size(); ++i) {
      auto& member = by_key[parts.keys[i]];
      if (member == nullptr) member = &members.emplace_back(parts.keys[i], Json()).second;
      *member = std::move(parts.values[i]);
    }
    return object;
  }

  bool add(Json value) {
    open_.back().values.push_back(std::move(value));
    return true;
  }

  Container close() {
    auto closed = std::move(open_.back());
    open_.pop_back();
    return closed;
  }

  std::vector<Container> open_{1};  // the first holds the document itself
};

}  // namespace

std::optional<Json> parse_json(std::string_view text) {
  DocumentBuilder builder;
  if (!Json::sax_parse(text, &builder)) return std::nullopt;
  return {builder.finish()};
}

std::string dump_json(const Json& document) {
  return escape_json_controls(document.dump(-1, ' ', false, Json::error_handler_t::replace));
}

}  // namespace canary
