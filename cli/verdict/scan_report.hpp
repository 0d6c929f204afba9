#pragma once

#include <optional>

#include "launcher/scan/scan.hpp"

// Sums up a scan as text, JUnit XML and Markdown, with its failures grouped by cause. It keeps a
// few hundred bytes of each verdict. For the main thread.
namespace canary {

class ScanReport {
 public:
  using Error = std::optional<std::string>;  // why the command failed

  explicit ScanReport(std::string environment) : environment_(std::move(environment)) {}

  void add(const ScanResult& result);
  // The worst of the grades, or UNRESOLVED if there is none.
  [[nodiscard]] Grade grade() const;
  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  [[nodiscard]] long count(Grade grade) const;

  // The line of the latest result, with its name padded to `name_width`.
  void print_latest(std::size_t name_width) const;
  void print_summary(bool is_local) const;
  // One case for the scan, and one for each container.
  [[nodiscard]] std::string junit(const Error& error) const;
  [[nodiscard]] std::string summary(const Error& error) const;

 private:
  struct Row {
    std::string name;
    std::string run;
    Grade grade = Grade::unresolved;
    std::string remark;  // the ids of its causes, or why it is UNRESOLVED
    std::vector<std::size_t> causes;
  };
  struct SharedCause {
    Cause cause;  // as the first of them showed it
    std::vector<std::string> names;
  };

  [[nodiscard]] std::vector<Row> worst_first() const;
  [[nodiscard]] std::vector<SharedCause> widest_first() const;
  [[nodiscard]] std::string totals() const;

  std::string environment_;
  std::vector<Row> rows_;
  std::vector<SharedCause> causes_;
};

}  // namespace canary
