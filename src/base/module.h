// Libraries that are slow to load live in modules beside the programs, such as quern-parquet.so.
// Each exports one table of functions, `quern_module`. Their code is in src/modules.
#pragma once

#include <string_view>

namespace quern {

const void* LoadModule(std::string_view name);

// Loads the module Table::kName on the first call. It is never unloaded.
template <typename Table>
const Table& Module() {
  static const auto* const table = static_cast<const Table*>(LoadModule(Table::kName));
  return *table;
}

}  // namespace quern
