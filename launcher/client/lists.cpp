#include "launcher/client/lists.hpp"

#include <limits>
#include <thread>

namespace canary {
namespace {

template <typename Page, typename Rows>
Page join_pages(Client& client, const std::string& path, Rows Page::* rows,
                const std::string& filters, long limit) {
  Page all{.next = ""};
  while (all.next && std::ssize(all.*rows) < limit) {
    const auto page =
        client.get<Page>(path + "?limit=" + std::to_string(limit - std::ssize(all.*rows)) +
                         query_parameter("after", *all.next) + filters);
    (all.*rows).insert((all.*rows).end(), (page.*rows).begin(), (page.*rows).end());
    all.next = page.next;
  }
  return all;
}

}  // namespace

api::RunPage list_runs(Client& client, const std::string& filters, long limit) {
  return join_pages(client, "/v1/runs", &api::RunPage::runs, filters, limit);
}

std::vector<api::Incident> list_incidents(Client& client, const std::string& filters) {
  constexpr auto all = std::numeric_limits<long>::max();
  return join_pages(client, "/v1/incidents", &api::IncidentPage::incidents, filters, all).incidents;
}

void read_sightings(Client& client, const std::string& filters, bool follow,
                    const std::function<void(const std::vector<api::Sighting>&)>& on_page) {
  const auto path = "/v1/sightings?limit=5000" + filters;
  for (auto page = client.get<api::SightingPage>(path);;) {
    on_page(page.sightings);
    if (!page.next) {
      if (!follow) return;
      std::this_thread::sleep_for(200ms);
    }
    const auto next_path = path + query_parameter("after", page.cursor);
    retry_during_outage([&] { page = client.get<api::SightingPage>(next_path); });
  }
}

}  // namespace canary
