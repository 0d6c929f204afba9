#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "correlator/store/database.hpp"

// Keeps one bad row from failing a transaction that works on many. A row is bad if the work on it
// throws: it cannot be read, PostgreSQL rejects a value, or our own code fails on it. A
// DatabaseFault and a lack of memory are no row's doing, so they pass through to the caller, which
// tries again later. It runs on the transaction's thread.
//
// Undoing the work releases the locks that it took, and undoes nothing in memory. So `work` should
// make its own Incidents, and change its caller's variables only as its last step.
namespace canary {

// Runs `work` under a savepoint. If it meets a bad row, undoes it and returns the cause, which is
// one line of ASCII with no token.
std::optional<std::string> try_row(Transaction& transaction, const std::function<void()>& work);

struct BadRow {
  std::string id;
  std::string cause;
};

using RowIds = std::vector<std::string>;

// Runs `work` once for all the ids. If that meets a bad row, runs it for each id alone, and returns
// those for which it failed.
std::vector<BadRow> isolate_bad_rows(Transaction& transaction, const RowIds& ids,
                                     const std::function<void(const RowIds&)>& work);

}  // namespace canary
