// Makes random text from rules. The head of scripts.grammar describes their format.
#pragma once

#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <vector>

namespace quern {

class Grammar {
 public:
  explicit Grammar(const std::string& path);

  // A rule `name/flavor` takes the place of `name`.
  std::string Generate(const std::string& rule, const std::string& flavor,
                       std::mt19937& random) const;

 private:
  void Expand(const std::string& rule, const std::string& flavor, int depth, std::mt19937& random,
              std::string& out) const;

  // A choice is listed as often as its weight.
  std::map<std::string, std::vector<std::string>> rules_;
};

}  // namespace quern
