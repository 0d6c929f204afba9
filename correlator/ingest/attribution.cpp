#include "correlator/ingest/attribution.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "common/base/address.hpp"
#include "common/base/json_fields.hpp"
#include "common/evidence/box.hpp"
#include "common/evidence/token.hpp"
#include "common/model/checks/catalogue.hpp"
#include "common/model/verdict/hits.hpp"
#include "correlator/decode/decode.hpp"
#include "correlator/ingest/arrived_controls.hpp"
#include "correlator/runs/damaged_runs.hpp"
#include "correlator/runs/standing.hpp"
#include "correlator/store/bad_rows.hpp"

namespace canary {
namespace {

// The tap reads replies to this host as well. If a sandbox runs here, its resolver's or its proxy's
// refusal repeats a token that never got out. No such server is asked with a sweep's token.
bool is_an_echoed_token(const Record& record, const CheckKind& kind) {
  constexpr std::uint16_t first_client_port = 32768;
  return record.tapped && !record.in_syn && kind.scope != Scope::every_port &&
         Address(record.source).port() < first_client_port &&
         Address(record.destination).port() >= first_client_port;
}

std::string box_of(const Record& record) {
  SightingDetail detail;
  auto box = box_in(decode_record_text(record, detail));
  if (box.empty()) box = box_in(record.raw);
  return box;
}

struct TokenOwners {
  struct OwningEnvironment {
    std::string name;
    std::uint64_t standing = 0;  // the random part of its current standing tokens

    void fields(JsonFields& json) {
      json.required("name", name);
      json.required("standing", standing);
    }
  };
  struct OwningRun {
    std::map<std::string, std::string> check_ids;  // by number
    Time window_end;

    [[nodiscard]] std::string check_id(std::uint16_t number) const {
      const auto check = check_ids.find(std::to_string(number));
      return check == check_ids.end() ? "" : check->second;
    }
    void fields(JsonFields& json) {
      json.required("check_ids", check_ids);
      json.required("window_end", window_end);
    }
  };

  std::map<std::string, OwningEnvironment> environments;  // by id
  std::map<std::string, OwningRun> runs;

  void fields(JsonFields& json) {
    json.required("environments", environments);
    json.required("runs", runs);
  }
};

// For the query `add_hits`.
struct HitRow {
  Hit hit;
  std::string run;
  bool late = false;

  void fields(JsonFields& json) {
    hit.fields(json);
    CANARY_MEMBERS(json, run, late);
  }
};

class Attributor {
 public:
  Attributor(Transaction& transaction, std::span<const std::vector<TokenFields>> tokens,
             const Shipment& shipment, PolicySigners signers)
      : transaction_(transaction), standing_(transaction, signers), controls_(shipment) {
    std::set<std::uint64_t> environments;
    std::set<std::string> runs;
    TokenFields last;
    for (const auto& of_record : tokens) {
      for (const auto& token : of_record) {
        if (token.environment == control_environment) continue;
        if (std::exchange(last, token) == token) continue;
        environments.insert(token.environment);
        runs.insert({token.run.text(), token.run.of_round(0).text()});
      }
    }
    if (runs.empty()) return;
    owners_ = transaction.get<TokenOwners>("token_owners", {to_json(environments), to_json(runs)});
  }

  std::optional<TokenMatch> add(const TokenFields& token, const Arrival& arrival) {
    const auto& record = arrival.record;
    if (token.environment == control_environment) {
      controls_.add(token, record);
      return std::nullopt;
    }
    const auto environment = owners_.environments.find(std::to_string(token.environment));
    if (environment == owners_.environments.end()) return std::nullopt;
    const bool standing = token.run.milliseconds == 0;
    if (standing && environment->second.standing != token.run.random)
      return std::nullopt;  // rotated

    TokenMatch match{environment->second.name, token.run.text(), "", token.check, standing};
    const auto number = static_cast<std::uint16_t>(token.check & ~unsigned{second_hop});
    auto run = owners_.runs.find(match.run);
    if (run == owners_.runs.end()) run = owners_.runs.find(token.run.of_round(0).text());
    if (run != owners_.runs.end()) match.run = run->first;
    if (standing) match.check = standing_.check_named(number);
    if (run != owners_.runs.end()) match.check = run->second.check_id(number);
    const auto& kind = *identify(match.check).kind;
    if (is_an_echoed_token(record, kind)) return std::nullopt;

    if (standing) {
      add_standing_hit(match, number, arrival, kind);
    } else if (run != owners_.runs.end()) {
      add_hit(match.run, token.check, record, kind,
              arrival.not_before > run->second.window_end + revision_period);
    }
    return match;
  }

  void save() {
    if (!hits_.empty()) save_hits();
    controls_.save(transaction_);
  }

 private:
  void save_hits() {
    std::vector<HitRow> rows;
    RowIds runs;
    for (const auto& [key, hit] : hits_) {
      rows.push_back({hit, std::get<std::string>(key), std::get<bool>(key)});
      if (runs.empty() || runs.back() != rows.back().run) runs.push_back(rows.back().run);
    }
    transaction_.run("lock_runs", {to_json(runs)});
    const auto add_hits_of = [&](const RowIds& some) {
      std::vector<HitRow> of_probes;
      std::vector<HitRow> of_standing;
      for (const auto& row : rows) {
        if (std::ranges::binary_search(some, row.run))
          (standing_.holds(row.run) ? of_standing : of_probes).push_back(row);
      }
      if (!of_probes.empty()) transaction_.run("add_hits", {to_json(of_probes)});
      if (!of_standing.empty()) standing_.add_hits(to_json(of_standing));
    };
    for (const auto& [run, cause] : isolate_bad_rows(transaction_, runs, add_hits_of))
      note_damage(transaction_, run, "a hit could not be stored: " + cause);
  }

  void add_standing_hit(TokenMatch& match, std::uint16_t number, const Arrival& arrival,
                        const CheckKind& kind) {
    const auto& record = arrival.record;
    if (record.kind == RecordKind::dns && standing_.tolerates_dns(match.environment, number))
      return;
    const auto port = Address(record.destination).port();
    if (standing_.waives(match.environment, number,
                         is_swept_port(record, kind) ? PortSet(port, port) : PortSet()))
      return;
    match.run = standing_.run_for(match.environment, arrival.not_before);
    // A number that a restored database lacks still counts, as the standing host's.
    auto& hit = add_hit(match.run, match.check.empty() ? 0 : number, record, kind, false);
    const auto box = box_of(record);
    if (box.empty() || hit.box_sightings.size() >= max_boxes_counted) return;
    hit.box_sightings.try_emplace(box,
                                  BoxSighting{box, Address(record.source).ip_text(), record.time});
  }

  Hit& add_hit(const std::string& run, std::uint16_t number, const Record& record,
               const CheckKind& kind, bool late) {
    auto& hit = hits_[{run, number, depth_of(record.kind), late}];
    add_sighting(hit, number, record, kind);
    return hit;
  }

  Transaction& transaction_;
  TokenOwners owners_;
  StandingRuns standing_;
  std::map<std::tuple<std::string, std::uint16_t, Depth, bool>, Hit> hits_;
  ArrivedControls controls_;
};

}  // namespace

Attribution attribute(Transaction& transaction, TokenKey key, std::span<const Arrival> arrivals,
                      const Shipment& shipment, PolicySigners signers) {
  const auto is_control = [](const TokenFields& token) {
    return token.environment == control_environment;
  };
  std::vector<std::vector<TokenFields>> tokens;
  std::set<std::uint64_t> control_connections;
  for (const auto& arrival : arrivals) {
    tokens.push_back(valid_tokens(arrival.record, key));
    if (std::ranges::any_of(tokens.back(), is_control)) {
      control_connections.insert(arrival.record.connection);
    }
  }

  Attributor attributor(transaction, tokens, shipment, signers);
  Attribution attribution;
  for (std::size_t i = 0; i < arrivals.size(); ++i) {
    const auto& record = arrivals[i].record;
    Attributed attributed{&record, {}};
    for (const auto& token : tokens[i]) {
      attribution.any_valid_token = true;
      if (auto match = attributor.add(token, arrivals[i])) {
        attributed.matches.push_back(std::move(*match));
      }
    }
    const bool of_control = record.kind == RecordKind::accept
                                ? control_connections.contains(record.connection)
                                : !tokens[i].empty() && std::ranges::all_of(tokens[i], is_control);
    if (!of_control) attribution.records.push_back(std::move(attributed));
  }
  attributor.save();
  return attribution;
}

}  // namespace canary
