#include "cli/run_on_store.h"

namespace quern {

void RunOnStore::Declare(Flags& flags) {
  script_.Declare(flags);
  flags.Store(store_);
  job_.Declare(flags);
  job_.DeclareDebugging(flags);
}

void RunOnStore::Run() {
  job_.Run([this] {
    QuerySpec spec = script_.Read();
    spec.store = PrepareStore();
    return spec;
  });
}

}  // namespace quern
