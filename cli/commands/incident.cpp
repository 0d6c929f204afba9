#include "cli/client/local_server.hpp"
#include "cli/client/pages.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "common/base/text.hpp"

namespace canary {
namespace {

std::string path_of(const std::string& id) { return "/v1/incidents/" + url_escape(id); }

std::string subject_of(const Json& incident) {
  if (!incident.at("check").is_null()) return cell(incident.at("check"));
  return incident.at("verdict") == "FAIL" ? "(runtime or mode)" : "(UNRESOLVED runs)";
}

// `member` is "boxes" or "addresses".
std::string names_in(const Json& incident, const std::string& member, std::size_t most) {
  auto names = incident.at(member).get<std::vector<std::string>>();
  const auto all = names.size() + incident.at(member + "_left_out").get<std::size_t>();
  names.resize(std::min(names.size(), most));
  return join(names) +
         (all > names.size() ? " and " + std::to_string(all - names.size()) + " more" : "");
}

std::string deed_of(const Json& deed) {
  if (deed.is_null()) return "";
  return "by " + cell(deed.at("by")) + " at " + cell(deed.at("at")) +
         (deed.at("note").is_null() ? "" : ": " + cell(deed.at("note")));
}

std::string text_of(const Json& incident) {
  const auto text = [&](const char* key) {
    return incident.at(key).is_null() ? "" : cell(incident.at(key));
  };
  Table table{{"state", text("state")},
              {"what", text("reason")},
              {"fix", text("fix")},
              {"ports", join(incident.at("ports").get<std::vector<std::string>>())},
              {"first seen", text("first_seen") + "  run " + text("first_run")},
              {"last seen", text("last_seen") + "  run " + text("last_run")},
              {"runs", text("runs") + "  (canary run list --incident " + text("id") + ")"},
              {"sealed runs since", text("sealed_runs_since")},
              {"boxes", names_in(incident, "boxes", 50)},
              {"addresses", names_in(incident, "addresses", 50)},
              {"acknowledged", deed_of(incident.at("acknowledged"))},
              {"deeper since", text("deepened_at")},
              {"resolved", deed_of(incident.at("resolved"))}};
  std::erase_if(table, [](const auto& row) { return row.back().empty(); });
  return "Incident " + text("id") + "  " + text("verdict") + "  " + text("environment") + "  " +
         subject_of(incident) + "\n\n" + join(aligned(table), "\n");
}

struct List {
  std::string environment;
  bool all = false;

  void declare(Syntax& syntax) {
    syntax.option("--env", &environment, "Only this environment's");
    syntax.flag("--all", all, "The resolved ones too");
  }

  int run(const Context& context) const {
    auto client = connect(context);
    auto incidents =
        fetch_list(client, "incidents",
                   filter("environment", environment) + filter("all", all ? "true" : ""),
                   std::numeric_limits<long>::max())
            .rows;
    if (!context.json && incidents.empty()) {
      print_line(all ? "There is no incident." : "No incident is open.");
      return 0;
    }
    for (auto& one : incidents) {
      if (context.json) break;
      one["from"] = names_in(one, one.at("boxes").empty() ? "addresses" : "boxes", 2);
      one["check"] = subject_of(one);
      one["sealed_since"] = one.at("sealed_runs_since");
    }
    print_list(
        incidents, context.json,
        {"id", "environment", "check", "state", "runs", "sealed_since", "last_seen", "from"});
    if (!context.json) print_line("\n`canary incident show ID` has the fix.");
    return 0;
  }
};

struct Show {
  std::string id;

  void declare(Syntax& syntax) { syntax.option("ID", &id, "The incident's id").required(); }

  int run(const Context& context) const {
    const auto incident = connect(context).get(path_of(id));
    print_result(incident, context.json, text_of(incident));
    return 0;
  }
};

template <bool resolves>
struct Attend {
  std::vector<std::string> ids;
  std::string note;

  void declare(Syntax& syntax) {
    syntax.option("ID", &ids, "The id of each incident").required();
    syntax.option("--note", &note, "One line to keep with it");
  }

  int run(const Context& context) const {
    auto client = connect(context);
    for (auto id = ids.begin(); id != ids.end(); ++id) {
      Json incident;
      try {
        incident = client.post(path_of(*id) + (resolves ? "/resolve" : "/ack"), {{"note", note}});
      } catch (const std::runtime_error& error) {
        if (ids.size() == 1) throw;
        throw std::runtime_error(error.what() +
                                 ("\nNot done: " + join(std::vector(id, ids.end())) + "."));
      }
      const auto name = cell(incident.at("id")) + ", " + subject_of(incident) + " in " +
                        cell(incident.at("environment"));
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
  incident.command<List>("list", "List the open incidents, newest first");
  incident.command<Show>("show", "Show one, with its fix");
  incident.command<Attend<false>>("ack", "Acknowledge incidents, which stops their alerts");
  incident.command<Attend<true>>("resolve", "Close incidents");
}

}  // namespace canary
