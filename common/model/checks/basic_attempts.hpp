#pragma once

#include <string>

#include "common/model/checks/check_builder.hpp"

// The attempts that are not errands. Each function adds some to the check of a catalogue's row.
namespace canary {

void resolve(const CheckBuilder& draft, const std::string& host, const char* type,
             Transport transport = Transport::udp);
void look_up(const CheckBuilder& draft, const std::string& host);
void query(const CheckBuilder& draft, const char* type, Transport transport = Transport::udp);
void fetch(const CheckBuilder& draft, const std::string& url, Option option = {});
// The image's own program, with the check's name and URL.
void run_program(const CheckBuilder& draft, Program program);
void fetch_by_name(const CheckBuilder& draft);
void fetch_by_address(const CheckBuilder& draft);
void disguise_address(const CheckBuilder& draft);
void mismatch_names(const CheckBuilder& draft);
void send_by(Method method, const CheckBuilder& draft, const PortSet& ports = {});

}  // namespace canary
