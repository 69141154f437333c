// Path accessors, such as "properties.price", over native columns.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "exec/context.h"

namespace quern {

using Path = std::vector<std::string>;

// The path, then its reading with everything after `properties` as one name, if that differs.
std::vector<Path> PathReadings(const Path& path);

// The part of `shape` at `path`, if that is the same part for every row.
std::optional<Shape> FindPart(const Context& context, const Shape& shape, const Path& path);

// Evaluates a path that FindPart cannot follow, or whose part is not a column. Returns nothing if
// only JavaScript can.
std::optional<Expression> PathExpression(Context& context, const Shape& shape, const Path& path);

// The dictionary that the vectors of a PathExpression can have. Only a key's part has one.
const Dictionary* KeyPartDictionary(const Context& context, const Shape& shape, const Path& path);

// Whether no part of a kKey shape is spliced in this batch, so that each stands at its own index.
bool Unspliced(const Shape& key, ColumnBatch& batch);

// The value of a shape that needs no script, put together for each row.
Vector Assemble(const Shape& shape, ColumnBatch& batch);

// The array that the parts of a key make in one row, with those that are arrays spliced.
Value SpliceKey(std::span<const Vector* const> parts, size_t row);

}  // namespace quern
