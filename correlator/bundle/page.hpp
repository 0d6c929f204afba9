#pragma once

#include "correlator/bundle/summary.hpp"

namespace canary {

// What is known only when an export ends.
struct Closing {
  Time at;
  std::string key;         // the id of the one that signs
  std::string checkpoint;  // its position and hash; empty if there is none
  Listing decided;         // the runs that got a verdict during the export
};

// A bundle's HTML page. It loads nothing, runs nothing, and none of the summary is markup in it.
std::string page_of(const Summary& summary, const Closing& closing);

}  // namespace canary
