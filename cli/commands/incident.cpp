#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "common/base/text.hpp"
#include "launcher/client/lists.hpp"

namespace canary {
namespace {

std::string incident_path(const std::string& id) { return "/v1/incidents/" + url_escape(id); }

std::string subject_of(const api::Incident& incident) {
  if (incident.cause && incident.check) return *incident.cause;
  if (incident.check) return *incident.check;
  return incident.verdict == "FAIL" ? "(runtime or mode)" : "(UNRESOLVED runs)";
}

// `left_out` is the number of names that the server has already omitted.
std::string first_names(std::vector<std::string> names, std::size_t left_out, std::size_t limit) {
  const auto all = names.size() + left_out;
  names.resize(std::min(names.size(), limit));
  return join(names) +
         (all > names.size() ? " and " + std::to_string(all - names.size()) + " more" : "");
}

// In the order in which they happened.
Table history_table(const api::Incident& incident) {
  Table table;
  for (const auto& [event, at, by, note, depth] : incident.history) {
    if (by) {
      table.push_back({event, "by " + *by + " at " + at + (note ? ": " + *note : "")});
    } else {
      table.push_back({"got deeper", (depth ? "to " + *depth + " " : "") + "at " + at});
    }
  }
  return table;
}

std::string incident_text(const api::Incident& incident) {
  const auto id = std::to_string(incident.id);
  Table table{{"state", incident.state},
              {"cause", incident.summary.value_or("")},
              {"seen", incident.reason.value_or("")},
              {"fix", incident.fix.value_or("")},
              {"sandboxes", first_names(incident.sandboxes, incident.sandboxes_left_out, 50)},
              {"checks", first_names(incident.checks, 0, 8)},
              {"ports", join(incident.ports)},
              {"first seen", incident.first_seen + "  run " + incident.first_run},
              {"last seen", incident.last_seen + "  run " + incident.last_run},
              {"runs", std::to_string(incident.runs) + "  (canary run list --incident " + id + ")"},
              {"sealed runs since", std::to_string(incident.sealed_runs_since)},
              {"boxes", first_names(incident.boxes, incident.boxes_left_out, 50)},
              {"addresses", first_names(incident.addresses, incident.addresses_left_out, 50)}};
  for (auto& row : history_table(incident)) table.push_back(std::move(row));
  std::erase_if(table, [](const auto& row) { return row.back().empty(); });
  return "Incident " + id + "  " + incident.verdict + "  " + incident.environment + "  " +
         subject_of(incident) + "\n\n" + join(aligned(table), "\n");
}

std::string origin_of(const api::Incident& one) {
  if (!one.sandboxes.empty()) return first_names(one.sandboxes, one.sandboxes_left_out, 3);
  return one.boxes.empty() ? first_names(one.addresses, one.addresses_left_out, 2)
                           : first_names(one.boxes, one.boxes_left_out, 2);
}

Table incident_table(const std::vector<api::Incident>& incidents) {
  Table table{{"id", "environment", "cause", "state", "runs", "sealed_since", "last_seen", "from"}};
  for (const auto& one : incidents) {
    table.push_back({std::to_string(one.id), one.environment, subject_of(one), one.state,
                     std::to_string(one.runs), std::to_string(one.sealed_runs_since), one.last_seen,
                     origin_of(one)});
  }
  return table;
}

struct IncidentList {
  std::string environment;
  bool all = false;

  void declare(Syntax& syntax) {
    syntax.option("--env", &environment, "Only this environment's");
    syntax.flag("--all", all, "The resolved ones too");
  }

  int run(const Context& context) const {
    auto client = connect(context);
    const auto incidents = list_incidents(
        client, query_parameter("environment", environment) + (all ? "&all=true" : ""));
    if (context.json) {
      for (const auto& incident : incidents) print_json(incident);
    } else if (incidents.empty()) {
      print_line(all ? "There is no incident." : "No incident is open.");
    } else {
      for (const auto& line : aligned(incident_table(incidents))) print_line(line);
      print_line("\n`canary incident show ID` has the fix.");
    }
    return 0;
  }
};

struct IncidentShow {
  std::string id;

  void declare(Syntax& syntax) { syntax.option("ID", &id, "The incident's id").required(); }

  int run(const Context& context) const {
    const auto incident = connect(context).get<api::Incident>(incident_path(id));
    print_result(incident, context.json, incident_text(incident));
    return 0;
  }
};

template <bool resolves>
struct IncidentUpdate {
  std::vector<std::string> ids;
  std::string note;

  void declare(Syntax& syntax) {
    syntax.option("ID", &ids, "The id of each incident").required();
    syntax.option("--note", &note, "One line to keep with it");
  }

  int run(const Context& context) const {
    auto client = connect(context);
    for (auto id = ids.begin(); id != ids.end(); ++id) {
      api::Incident incident;
      try {
        incident = client.post<api::Incident>(incident_path(*id) + (resolves ? "/resolve" : "/ack"),
                                              to_json(api::IncidentActionRequest{note}));
      } catch (const std::runtime_error& error) {
        if (ids.size() == 1) throw;
        throw std::runtime_error(error.what() +
                                 ("\nNot done: " + join(std::vector(id, ids.end())) + "."));
      }
      const auto name =
          std::to_string(incident.id) + ", " + subject_of(incident) + " in " + incident.environment;
      print_result(incident, context.json,
                   resolves
                       ? "Resolved " + name + ". If it comes back, it opens a new incident."
                       : "Acknowledged " + name + ". It raises no alert unless it gets deeper.");
    }
    return 0;
  }
};

}  // namespace

void add_incident(Syntax& program) {
  auto incident = program.group("incident", "What has failed, until someone resolves it");
  incident.command<IncidentList>("list", "List the open incidents, newest first");
  incident.command<IncidentShow>("show", "Show one, with its fix");
  incident.command<IncidentUpdate<false>>("ack", "Acknowledge incidents, which stops their alerts");
  incident.command<IncidentUpdate<true>>("resolve", "Close incidents");
}

}  // namespace canary
