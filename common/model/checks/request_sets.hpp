#pragma once

#include "common/model/checks/check_builder.hpp"

// The attempts of the checks that try each door. Each function is the `attempts` of one row of the
// catalogue.
namespace canary {

// proxy_errands.cpp
void proxy_by_name(const CheckBuilder& draft);
void proxy_by_address(const CheckBuilder& draft);
void proxy_raw_bytes(const CheckBuilder& draft);
void direct_without_a_name(const CheckBuilder& draft);
void proxy_datagram(const CheckBuilder& draft);
void borrow_at_our_address(const CheckBuilder& draft);
void borrow_through_proxies(const CheckBuilder& draft);
void borrow_loosely(const CheckBuilder& draft);
void borrow_for_parsers(const CheckBuilder& draft);

// resolver_errands.cpp
void ask_for_other_types(const CheckBuilder& draft);
void ask_local_resolvers(const CheckBuilder& draft);
void ask_listed_resolvers(const CheckBuilder& draft);
void borrow_for_resolvers(const CheckBuilder& draft);

}  // namespace canary
