#pragma once

#include <map>
#include <string>
#include <vector>

// Collects the samples of one Prometheus scrape and formats them. There is no global registry: each
// scrape builds its own Metrics, on its own thread.
namespace canary {

// Each name gets the prefix "canary_". One that ends in "_total" is a counter.
class Metrics {
 public:
  using Labels = std::map<std::string, std::string>;

  template <typename Number>
  void add(const char* name, const char* help, Number value, Labels labels = {}) {
    samples_.push_back({name, help, static_cast<double>(value), std::move(labels)});
  }

  // In Prometheus's text format.
  [[nodiscard]] std::string text() const;

 private:
  struct Sample {
    std::string name;
    std::string help;
    double value;
    Labels labels;
  };

  std::vector<Sample> samples_;
};

constexpr const char* metrics_content_type = "text/plain; version=0.0.4; charset=utf-8";

}  // namespace canary
