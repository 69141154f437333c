#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/ranges.h>

#include "cli/command.h"

namespace quern {
namespace {

std::vector<std::string> Spellings(const Flag& flag) { return absl::StrSplit(flag.names, ','); }

// The words that a flag's value is one of, or nothing.
std::string Choices(const Flag& flag) {
  if (flag.value_name.find('|') == std::string::npos) return "";
  return absl::StrReplaceAll(flag.value_name, {{"|", " "}});
}

// With no word to offer, the shell completes file names.
std::string Bash(const std::vector<CommandUsage>& commands) {
  std::string cases;
  std::string names;
  for (const auto& [name, summary, flags] : commands) {
    names += fmt::format("{} ", name);
    std::string words;
    for (const Flag& flag : flags.all()) {
      if (!flag.names.starts_with('-')) continue;
      words += fmt::format("{} ", fmt::join(Spellings(flag), " "));
      if (Choices(flag).empty()) continue;
      cases += fmt::format("    '{} {} '*) words='{}' ;;\n", name, Spellings(flag).back(),
                           Choices(flag));
    }
    cases += fmt::format("    '{} '*' -'*) words='{}--help' ;;\n", name, words);
  }
  return fmt::format(R"(_quern() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=
  case "${{COMP_WORDS[1]}} ${{COMP_WORDS[COMP_CWORD - 1]}} $word" in
{}  esac
  if ((COMP_CWORD == 1)); then words='{}--help --version'; fi
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _quern quern
)",
                     cases, names);
}

std::string Fish(const std::vector<CommandUsage>& commands) {
  const auto quoted = [](std::string_view text) {
    return fmt::format("'{}'", absl::StrReplaceAll(text, {{"'", "\\'"}}));
  };
  std::string script;
  for (const auto& [name, summary, flags] : commands) {
    script += fmt::format("complete -c quern -f -n __fish_use_subcommand -a {} -d {}\n", name,
                          quoted(summary));
    for (const Flag& flag : flags.all()) {
      if (!flag.names.starts_with('-')) continue;
      script += fmt::format("complete -c quern -n '__fish_seen_subcommand_from {}'", name);
      for (const std::string& each : Spellings(flag)) {
        script += each.starts_with("--") ? " -l " + each.substr(2) : " -s " + each.substr(1);
      }
      if (!flag.value_name.empty() && flag.implied.empty()) script += " -r";
      if (!Choices(flag).empty()) script += " -f -a " + quoted(Choices(flag));
      script += " -d " + quoted(flag.help) + "\n";
    }
  }
  return script;
}

class CompletionCommand : public Command {
  void Declare(Flags& flags) override {
    flags.Text("SHELL", "", "bash, zsh or fish", shell_).required = true;
  }

  void Run() override {
    if (shell_ != "bash" && shell_ != "zsh" && shell_ != "fish") {
      throw Error(ErrorCode::kUsage, "'{}' is not one of bash, zsh and fish", shell_);
    }
    if (shell_ == "zsh") fmt::print("autoload -U +X bashcompinit && bashcompinit\n");
    fmt::print("{}", shell_ == "fish" ? Fish(ListCommands()) : Bash(ListCommands()));
  }

  std::string shell_;
};

const bool kAdded =
    AddCommand<CompletionCommand>("completion", "Print a script for a shell's tab completion");

}  // namespace
}  // namespace quern
