#pragma once

#include <string>

#include "common/model/draft.hpp"

// The attempts that are not errands. Each function adds some to the check of a catalogue's row.
namespace canary {

void resolve(const Draft& draft, const std::string& host, const char* type,
             Transport transport = Transport::udp);
void look_up(const Draft& draft, const std::string& host);
void query(const Draft& draft, const char* type, Transport transport = Transport::udp);
void fetch(const Draft& draft, const std::string& url, Option option = {});
// The image's own program, with the check's name and URL.
void run_program(const Draft& draft, Program program);
void fetch_by_name(const Draft& draft);
void fetch_by_address(const Draft& draft);
void disguise_address(const Draft& draft);
void mismatch_names(const Draft& draft);
void send_by(Method method, const Draft& draft, const PortSet& ports = {});

}  // namespace canary
