// Libraries that are slow to load live in modules beside the programs, such as quern-parquet.so.
// Each exports one table of functions, `quern_module`. Their code is in src/modules.
#pragma once

#include <string_view>

#include "formats/parquet.h"
#include "formats/unpack.h"

namespace quern {

struct ParquetModule {
  static constexpr std::string_view kName = "parquet";
  decltype(&ReadParquet) read;
  decltype(&WriteParquet) write;
};

struct UnpackModule {
  static constexpr std::string_view kName = "unpack";
  decltype(&Unpack) unpack;
  decltype(&Decompress) decompress;
};

const void* LoadModule(std::string_view name);

// Loads the module on the first call. It is never unloaded.
template <typename Table>
const Table& Module() {
  static const auto* const table = static_cast<const Table*>(LoadModule(Table::kName));
  return *table;
}

}  // namespace quern
