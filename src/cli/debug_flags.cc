#include "cli/debug_flags.h"

#include <filesystem>

#include "base/display.h"
#include "cli/trace_text.h"
#include "query/debugged_pool.h"

namespace quern {

void DebugFlags::Declare(Flags& flags) {
  const auto inspect = [&](std::string name, std::string help, bool pause) {
    const auto set = [this, pause](const std::string& text) {
      port_ = static_cast<uint16_t>(Flags::ParseCount(text, 0, UINT16_MAX));
      pause_ = pause;
    };
    flags.Add({std::move(name), "PORT", std::move(help), set}).implied = "9229";
  };
  inspect("--inspect", "Wait for Chrome DevTools or VS Code, on port 9229 unless told", false);
  inspect("--inspect-brk", "The same, and stop at the start of main()", true);
  flags.Switch("--trace", "Show the rows after each step, and the tree of reducer calls", trace_);
  flags.Switch("--check", "Fail if a reducer's result depends on how its items are split", check_);
  flags.Text("--user", "ID", "Read only this user's events and profile", user_);
}

void DebugFlags::Apply(QuerySpec& spec) const {
  spec.trace = trace_;
  spec.check = check_;
  spec.user = user_;
  if (!port_) return;
  spec.optimize = false;
  // Editors match breakpoints to a script by its whole path.
  if (!spec.script_name.starts_with('<')) {
    spec.script_name = std::filesystem::absolute(spec.script_name).lexically_normal();
  }
}

std::unique_ptr<Executor> DebugFlags::MakeExecutor(WorkerPool& pool) const {
  return port_ ? std::make_unique<DebuggedPool>(pool, *port_, pause_) : nullptr;
}

void DebugFlags::Run(Query& query, ProgressBar& bar) const {
  const auto print_trace = [&] {
    if (!trace_) return;
    bar.Close();
    fmt::print(stderr, "{}", EscapeControls(TraceText(query.trace()), "\n"));
  };
  if (port_) bar.Close();
  try {
    query.Run();
  } catch (const Error&) {
    print_trace();
    throw;
  }
  print_trace();
  if (!check_) return;
  bar.Close();
  fmt::print(stderr, "Checked: no reducer's result depended on how its items were split.\n");
}

}  // namespace quern
