#include "fuzz/grammar.h"

#include <cctype>
#include <fstream>
#include <stdexcept>

namespace quern {
namespace {

// Below this, every rule takes its first choice.
constexpr int kDeepest = 9;

}  // namespace

Grammar::Grammar(const std::string& path) {
  std::ifstream file(path);
  std::vector<std::string>* choices = nullptr;
  for (std::string line; std::getline(file, line);) {
    if (line.empty() || line.starts_with('#')) continue;
    if (!line.starts_with("  ")) {
      choices = &rules_[line];
    } else if (choices != nullptr) {
      const bool weighted = line.size() > 4 && std::isdigit(line[2]) != 0 && line[3] == '*';
      choices->insert(choices->end(), weighted ? line[2] - '0' : 1, line.substr(weighted ? 5 : 2));
    }
  }
}

std::string Grammar::Generate(const std::string& rule, const std::string& flavor,
                              std::mt19937& random) const {
  std::string text;
  Expand(rule, flavor, 0, random, text);
  return text;
}

void Grammar::Expand(const std::string& rule, const std::string& flavor, int depth,
                     std::mt19937& random, std::string& out) const {
  auto found = rules_.find(rule + "/" + flavor);
  if (found == rules_.end()) found = rules_.find(rule);
  if (found == rules_.end()) throw std::invalid_argument("the grammar has no rule " + rule);
  const std::vector<std::string>& choices = found->second;
  const std::string& choice = choices[depth > kDeepest ? 0 : random() % choices.size()];
  for (size_t at = 0; at < choice.size(); ++at) {
    const size_t end = choice.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", at + 1);
    if (choice[at] != '<' || end == std::string::npos || choice[end] != '>') {
      out += choice[at];
    } else if (end == at + 1) {
      out += '\n';
      at = end;
    } else {
      Expand(choice.substr(at + 1, end - at - 1), flavor, depth + 1, random, out);
      at = end;
    }
  }
}

}  // namespace quern
