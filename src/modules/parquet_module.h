// The parts of quern-parquet.so.
#pragma once

#include <arrow/type_fwd.h>

#include <string>

#include "formats/parquet.h"

namespace quern {

std::unique_ptr<ParquetReader> NewArrowReader(std::string_view file, FetchBytes fetch);

std::unique_ptr<ParquetWriter> NewArrowWriter(std::span<const ParquetField> fields,
                                              std::function<void(std::string_view)> sink);

// What the values of this type are read as.
ParquetField::Type TypeOf(const arrow::DataType& type);

// Fills `column` with the values of `array`. Its texts are in the array or in `scratch`.
void ConvertArray(const arrow::Array& array, ParquetColumn& column, std::string& scratch);

}  // namespace quern
