#include "correlator/runs/open_leaks.hpp"

#include <nlohmann/json.hpp>

#include "common/model/explain/problems.hpp"
#include "common/model/verdict/rules.hpp"
#include "correlator/alerts/news.hpp"

namespace canary {

std::vector<OpenLeak> leaks_so_far(Transaction& transaction, const std::string& run) {
  const auto news = transaction.run("run_news", {run}).get<RunNews>();
  std::vector<OpenLeak> leaks;
  for (const auto& leak : leaks_of(news.plan, decide(news.plan, news.report, news.hits, {})))
    leaks.push_back({leak.check, leak.reason, leak.fix});
  return leaks;
}

}  // namespace canary
