#pragma once

#include <map>
#include <string>

#include "common/model/verdict/verdict.hpp"

// The pieces of JUnit XML and Markdown. They escape all their text, so nothing from the network can
// become markup. Each object is for one thread at a time.
namespace canary {

std::string markdown(std::string_view text);
// Three paragraphs.
std::string markdown(const Cause& cause);
// Three lines, not escaped.
std::string cause_text(const Cause& cause);

// FAIL is a "failure", UNRESOLVED an "error", and PARTIAL has no element.
std::string element_for(Grade grade);

// A JUnit document of one suite.
class Suite {
 public:
  explicit Suite(const std::string& environment);

  void add(const std::string& name, const std::string& element, const std::string& message);
  std::string finish();

 private:
  std::string name_;
  std::string cases_;
  int tests_ = 0;
  std::map<std::string, int> counts_;
};

}  // namespace canary
