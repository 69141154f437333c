#include "base/module.h"

#include <dlfcn.h>

#include "base/error.h"
#include "base/process.h"

namespace quern {

const void* LoadModule(std::string_view name) {
  const std::string path = SiblingProgram(fmt::format("quern-{}.so", name));
  void* const library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  const void* const table = library != nullptr ? dlsym(library, "quern_module") : nullptr;
  if (table == nullptr) throw Error(ErrorCode::kIo, "cannot load a part of Quern: {}", dlerror());
  return table;
}

}  // namespace quern
