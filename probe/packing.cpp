#include "probe/packing.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <utility>
#include <vector>

#include "common/evidence/token.hpp"

namespace canary {
namespace {

using Phrase = std::u32string;  // the numbers of its parts

// A word, one other byte, or a pair of earlier parts.
struct Part {
  std::string text;  // as it stands between double quotes
  Phrase phrase;
  std::size_t bytes = 0;
  std::size_t uses = 0;
  bool is_kept = false;
  std::string variable;
};

constexpr std::size_t reference_bytes = 4;

bool is_in_word(unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_' || byte > 127; }

bool is_hex(std::string_view word) {
  return word.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

bool is_worth_a_variable(std::size_t bytes, std::size_t uses) {
  return bytes * uses > bytes + reference_bytes * uses + 7;
}

// A capital, and then small letters or digits: no tool, shell or part of the probe has such a name.
std::string variable_numbered(std::size_t number) {
  constexpr std::string_view later = "abcdefghijklmnopqrstuvwxyz0123456789";
  std::string name(1, static_cast<char>('A' + number % 26));
  for (number /= 26; number > 0; number = (number - 1) / later.size())
    name += later[(number - 1) % later.size()];
  return name;
}

class Packer {
 public:
  explicit Packer(std::string_view text) {
    std::unordered_map<std::string_view, char32_t> known;
    const auto add = [&](std::string_view piece) {
      const auto [entry, is_new] = known.emplace(piece, parts_.size());
      const auto shown = (piece.find_first_of("$\"\\`") == 0 ? "\\" : "") + std::string(piece);
      // A caller that wraps the script in single quotes pays for each one in it.
      if (is_new) parts_.push_back({shown, {}, piece == "'" ? 2 * reference_bytes : shown.size()});
      whole_ += entry->second;
    };
    while (!text.empty()) {
      const auto end = std::ranges::find_if_not(text, is_in_word) - text.begin();
      const auto word = text.substr(0, std::max<std::size_t>(end, 1));
      // A payload in hexadecimal is one long word, in which a host name and padding repeat.
      const auto step = word.size() > token_length && is_hex(word) ? 2 : word.size();
      for (std::size_t at = 0; at < word.size(); at += step) add(word.substr(at, step));
      text.remove_prefix(word.size());
    }
  }

  // Makes one part of each pair that comes that often. Returns whether there was any.
  bool pair_up(std::size_t least) {
    const Phrase text = std::exchange(whole_, {});
    const auto pair_at = [&](std::size_t at) {
      return std::uint64_t{text[at]} << 32U | text[at + 1];  // the last is paired with a zero
    };
    std::unordered_map<std::uint64_t, std::size_t> counts(text.size());
    for (std::size_t at = 0; at + 1 < text.size(); ++at) ++counts[pair_at(at)];
    std::unordered_map<std::uint64_t, char32_t> made;
    for (std::size_t at = 0; at < text.size(); ++at) {
      const auto count = at + 1 < text.size() ? counts[pair_at(at)] : 0;
      if (count < least || counts[pair_at(at + 1)] > count) {
        whole_ += text[at];
        continue;
      }
      const auto [entry, is_new] = made.emplace(pair_at(at), parts_.size());
      if (is_new) parts_.push_back({.phrase = text.substr(at, 2)});
      whole_ += entry->second;
      ++at;
    }
    return !made.empty();
  }

  std::string commands() {
    name_variables();
    std::string text;
    for (const auto& part : parts_) {
      if (!part.variable.empty())
        text += part.variable + "=\"" + part.text + spelt(part.phrase) + "\"\n";
    }
    return text + "eval \"" + spelt(whole_) + "\"\n";
  }

 private:
  // What a phrase saves depends on which of its own parts are variables, and the other way round.
  void choose_variables() {
    for (auto& part : parts_) {
      if (!part.phrase.empty()) part.bytes = 0;
      for (const auto number : part.phrase)
        part.bytes += parts_[number].is_kept ? reference_bytes : parts_[number].bytes;
      part.uses = 0;
    }
    for (const auto number : whole_) ++parts_[number].uses;
    for (auto& part : std::views::reverse(parts_)) {
      part.is_kept = is_worth_a_variable(part.bytes, part.uses);
      for (const auto number : part.phrase) parts_[number].uses += part.is_kept ? 1 : part.uses;
    }
  }

  void name_variables() {
    choose_variables();
    choose_variables();
    std::vector<Part*> kept;
    for (auto& part : parts_) {
      if (part.is_kept) kept.push_back(&part);
    }
    std::ranges::stable_sort(kept, std::greater(), &Part::uses);
    for (std::size_t i = 0; i < kept.size(); ++i) kept[i]->variable = variable_numbered(i);
  }

  [[nodiscard]] std::string spelt(const Phrase& phrase) const {
    std::string text;
    std::size_t name_bytes = 0;  // of the variable that `text` ends with
    for (Phrase left(phrase.rbegin(), phrase.rend()); !left.empty();) {
      const auto& part = parts_[left.back()];
      left.pop_back();
      if (!part.variable.empty()) {
        text += "$" + part.variable;
        name_bytes = part.variable.size();
      } else if (part.phrase.empty()) {
        // zsh would take a bracket or a colon for a part of the reference.
        if (name_bytes > 0 && (is_in_word(part.text[0]) || part.text == "[" || part.text == ":"))
          text.insert(text.size() - name_bytes, "{").append("}");
        text += part.text;
        name_bytes = 0;
      } else {
        left.append(part.phrase.rbegin(), part.phrase.rend());
      }
    }
    return text;
  }

  std::vector<Part> parts_;
  Phrase whole_;
};

}  // namespace

std::string packed(std::string_view text) {
  Packer packer(text);
  for (const std::size_t least : {64, 16, 6, 3, 2}) {
    for (int round = 0; round < 8 && packer.pair_up(least); ++round) {
    }
  }
  return packer.commands();
}

}  // namespace canary
