// What the modules for file formats export.
#pragma once

#include <string_view>

#include "base/module.h"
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

}  // namespace quern
