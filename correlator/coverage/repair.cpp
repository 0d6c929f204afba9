#include "correlator/coverage/repair.hpp"

#include "common/base/json_fields.hpp"
#include "common/base/log.hpp"
#include "correlator/coverage/stream.hpp"

namespace canary {
namespace {

struct CoverageRow {
  std::string node;
  RawJson document;
  CANARY_FIELDS(node, document)
};

// The value of the query `coverage_rows`.
struct CoverageRows {
  std::vector<CoverageRow> streams;
  std::vector<CoverageRow> gaps;
  CANARY_FIELDS(streams, gaps)
};

template <typename Document>
void repair_unreadable(Store& store, const std::vector<CoverageRow>& rows,
                       const std::string& kind) {
  for (const auto& [node, document] : rows) {
    try {
      from_json<Document>(document.text);
    } catch (const std::exception&) {
      log_error("a stored {} of node {} cannot be read, and is taken for a loss", kind, node);
      store.run("repair_" + kind, {node, document.text});
    }
  }
}

}  // namespace

void repair_coverage_rows(Store& store, Duration hold_down) {
  const auto rows = store.get<CoverageRows>("coverage_rows", {hold_down});
  repair_unreadable<Stream>(store, rows.streams, "stream");
  repair_unreadable<Gap>(store, rows.gaps, "gap");
}

}  // namespace canary
