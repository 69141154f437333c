#include "cli/run_on_store.h"

#include <cstdlib>

#include "cli/spooled_inputs.h"
#include "files/file_list.h"

namespace quern {

void RunOnStore::Declare(Flags& flags) {
  script_.Declare(flags);
  flags.Store(store_);
  job_.Declare(flags);
  job_.DeclareDebugging(flags);
}

void RunOnStore::Run() {
  std::optional<QuerySpec> spec;
  const auto describe = [&] {
    if (spec) return *spec;
    spec = script_.Read();
    spec->store = PrepareStore();
    return *spec;
  };
  try {
    job_.Run(describe);
  } catch (const Error& error) {
    // Only the script knows whether it reads standard input, which may otherwise never end.
    const bool wanted = std::string_view(error.what()).find(kNoStandardInput) != std::string::npos;
    if (!wanted || script_.reads_standard_input()) throw;
    const SpooledInputs input({"-"});
    setenv(kStandardInputVariable, input.paths()[0].c_str(), /*overwrite=*/1);
    job_.Run(describe);
  }
}

}  // namespace quern
