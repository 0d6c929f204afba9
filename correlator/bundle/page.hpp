#pragma once

#include "correlator/bundle/summary.hpp"

// A bundle's HTML page. It counts everything, and lists the first 100 runs of each verdict,
// incidents, waivers and policies. It also counts runs that could still be revised and standing-
// token sightings that the policy excused, and names the runs that got a verdict during the export.
// Pure, and safe on any thread.
namespace canary {

// What is known only when an export ends.
struct Closing {
  Time at;
  std::string key;         // the id of the one that signs
  std::string checkpoint;  // its position and hash; empty if there is none
  Listing decided;         // the runs that got a verdict during the export
};

// The page loads nothing and runs nothing, and no text of the summary becomes markup.
std::string page_of(const Summary& summary, const Closing& closing);

}  // namespace canary
