#pragma once

#include "formats/parquet.h"
#include "formats/text_reader.h"

namespace quern {

// Gives `sink` each row of a row group as a record, in order, with no source. A null is missing, a
// time is ISO text, and a number has its digits as text. Any thread may call it.
void ParseParquet(const ParquetReader& reader, size_t group, RecordSink& sink);

}  // namespace quern
