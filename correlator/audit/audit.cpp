#include "correlator/audit/audit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/base/text.hpp"

namespace canary {
namespace {

constexpr int links_per_page = 100;

struct UnsealedRows {
  std::int64_t sightings = 0;
  std::vector<std::string> verdicts;
  std::vector<std::string> runs;
  std::vector<std::string> policies;

  void fields(JsonFields& json) {
    json.required("sightings", sightings);
    json.required("verdicts", verdicts);
    json.required("runs", runs);
    json.required("policies", policies);
  }
};

std::string describe(const Link& link) {
  return link.kind == "verdict"
             ? fmt::format("revision {} of the verdict of run {}", link.first, printable(link.run))
             : fmt::format("the sightings with ids {} to {}", link.first, link.last);
}

// Empty if it is valid.
std::string problem_with_signature(const api::Checkpoint& link, std::span<const PublicKey> keys) {
  const auto key = std::ranges::find(keys, link.key, &PublicKey::id);
  if (key == keys.end()) {
    return "names the unknown key " + printable(link.key) +
           "; if that is yours, list it in signing.trusted";
  }
  return is_signed_by(*key, link) ? "" : "has a false signature";
}

std::string problem_with_link(const Link& before, const Link& link,
                              std::span<const PublicKey> keys) {
  if (link.position != before.position + 1) {
    return fmt::format("follows link {}: those between were removed", before.position);
  }
  if (link.hash != hash_of(before.hash, link)) return "was changed or moved";
  return problem_with_signature(checkpoint_of(link), keys);
}

std::string problem_with_rows(const Link& link, const Link& now, std::int64_t retained_from) {
  if (link.kind == "retention" || link.digest == now.digest) return "";
  if (now.rows < link.rows) {
    if (link.kind == "sightings" && link.at < retained_from) return "";
    return fmt::format("Removed: {} of {} rows, in {}.", link.rows - now.rows, link.rows,
                       describe(link));
  }
  return (now.rows > link.rows ? "Added: a row among " : "Changed or reordered: ") +
         describe(link) + ".";
}

void check_kept(Transaction& transaction, const api::Checkpoint& kept,
                std::span<const PublicKey> keys, api::AuditPage& page) {
  const auto stored = transaction.get<std::vector<Link>>("links_from", {kept.position, 1});
  auto problem = problem_with_signature(kept, keys);
  if (problem.empty() && stored.empty())
    problem = "lies beyond the chain's end: the tail was cut off";
  if (problem.empty() && stored.front().hash != kept.hash) {
    problem = "is not in the chain: the tail was cut off there, or rewritten";
  }
  if (!problem.empty())
    page.problems.push_back(fmt::format("The kept checkpoint {} {}.", kept.position, problem));
}

void check_unsealed_rows(Transaction& transaction, api::AuditPage& page) {
  const auto found = transaction.get<UnsealedRows>("unsealed_rows");
  if (found.sightings > 0) {
    page.problems.push_back(
        fmt::format("Added: {} sightings that no link covers.", found.sightings));
  }
  const auto report = [&](const std::vector<std::string>& names, std::string_view words) {
    for (const auto& name : names)
      page.problems.push_back(std::string(words) + printable(name) + ".");
  };
  report(found.verdicts, "Added: a verdict that no link covers, for run ");
  report(found.runs, "Changed: the verdict that is shown is not the latest, for run ");
  report(found.policies, "Changed: the text does not have its digest, for the policy ");
}

}  // namespace

api::AuditPage audit_page(Transaction& transaction, std::span<const PublicKey> keys,
                          std::int64_t after, std::span<const api::Checkpoint> kept) {
  const auto links = transaction.get<std::vector<Link>>("links_from", {after, links_per_page});
  const auto now = measure(transaction, links);
  // After the rows, so that it accounts for all that retention has taken from them.
  const auto retained_from = transaction.get<std::int64_t>("retained_from");
  api::AuditPage page;
  Link last;
  for (std::size_t i = 0; i < links.size(); ++i) {
    const auto& link = links[i];
    const auto before = std::exchange(last, link);
    if (link.position == after && after != 0) continue;  // the page before has checked it
    if (const auto problem = problem_with_link(before, link, keys); !problem.empty()) {
      page.problems.push_back(fmt::format("Link {} {}.", link.position, problem));
    }
    if (auto problem = problem_with_rows(link, now[i], retained_from); !problem.empty()) {
      page.problems.push_back(std::move(problem));
    }
    (link.kind == "verdict" ? page.verdicts : page.sightings) += now[i].rows;
  }
  if (last.position != 0) page.checkpoint = checkpoint_of(last);
  if (links.size() == links_per_page) {
    page.next = std::to_string(last.position);
    return page;
  }
  check_unsealed_rows(transaction, page);
  for (const auto& checkpoint : kept) check_kept(transaction, checkpoint, keys, page);
  return page;
}

}  // namespace canary
