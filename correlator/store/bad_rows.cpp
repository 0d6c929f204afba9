#include "correlator/store/bad_rows.hpp"

#include "common/base/text.hpp"
#include "common/evidence/token.hpp"

namespace canary {

std::optional<std::string> try_row(Transaction& transaction, const std::function<void()>& work) {
  constexpr std::size_t max_cause_bytes = 300;
  std::string cause;
  transaction.run_script("SAVEPOINT one_row");
  try {
    work();
    transaction.run_script("RELEASE one_row");
    return std::nullopt;
  } catch (const UnstorableText& error) {
    cause = error.what();
  } catch (const DatabaseFault&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    cause = error.what();
  }
  transaction.run_script("ROLLBACK TO one_row; RELEASE one_row");
  cause = cause.substr(0, cause.find('\n'));
  if (cause.ends_with('.')) cause.pop_back();
  return printable_ascii(scrub_tokens(cause), max_cause_bytes);
}

std::vector<BadRow> isolate_bad_rows(Transaction& transaction, const RowIds& ids,
                                     const std::function<void(const RowIds&)>& work) {
  if (ids.size() > 1 && !try_row(transaction, [&] { work(ids); })) return {};
  std::vector<BadRow> bad;
  for (const auto& id : ids) {
    if (auto cause = try_row(transaction, [&] { work({id}); }))
      bad.push_back({id, std::move(*cause)});
  }
  return bad;
}

}  // namespace canary
