#pragma once

#include "common/model/verdict/verdict.hpp"

// What to say of a token that arrived.
namespace canary {

struct LeakStory {
  std::string key;  // checks with the same one can share the first one's text
  std::string text;
  bool follows = false;  // from another, which should be read first
};

LeakStory story_of_leak(const Plan& plan, const Verdict& verdict, const CheckVerdict& check);

// The same in two parts: what arrived from where and by which ways, and what to do about it.
std::string account_of_leak(const CheckVerdict& check);
std::string fix_for_leak(const Plan& plan, const Verdict& verdict, const CheckVerdict& check);

// For a run that has not ended: what has arrived, and only such advice as nothing that may still
// come can make wrong.
std::string leaks_so_far(const Verdict& verdict);

}  // namespace canary
