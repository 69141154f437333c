// Values as JSON, spelled as they were in the input.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "formats/record.h"
#include "store/batch.h"

namespace quern {

std::string FieldJson(const Field& field);
// These two leave out empty cells.
std::string ObjectJson(std::span<const Field> members);
std::string ArrayJson(std::span<const Field> items);

// `entry` gives the text of an entry of the column's dictionary.
void AppendCellJson(const Cells& cells, size_t cell,
                    const std::function<std::string_view(uint32_t)>& entry, std::string& out);

}  // namespace quern
