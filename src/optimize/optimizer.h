// The analysis and rewriting of callbacks. It needs no V8 and no store.
//
// The optimised script reaches the runtime through the global `$quern`:
//
//   $quern.attach(fn, slot, derived)
//     Records `derived` for the function object `fn` when it is used as callback `slot`, and
//     returns `fn`. For a filter, `derived` is the guard. For a reducer, it is a factory
//     (columns) => function (previous, first, end), whose result stands for fn(previous, items),
//     where the items are the rows first <= row < end. The factory is called before any row is
//     read, and `columns` has:
//       read(path)    (row) => the record's value at `path`, such as ["properties", "price"]. The
//                     path ends at a column at the latest, and lies within the reducer's
//                     ElementFacts::input. A shorter one, even [], gives an object projected to
//                     that input. Under a join's missing side it throws, as the original would.
//                     Within a call, a row always gives the same object for the same path. Once []
//                     has been asked for, later paths give the objects that are within its.
//       has(side)     (row) => whether a join row has its "event" or "user".
//       equals(path, text, strict)   (row) => read(path)(row) == text, or === if strict.
//       lookup(path)  (row, name) => read(path)(row)[name], for a path that ends in "properties"
//                     and has computed members.
//
//   $quern.attach(fn, callbacks + slot, outer)
//     For a routine that has no Routine::outer: `outer` gives the array of the values that it takes
//     from the script. `callbacks` is the number of slots.
//
//   $quern.byGrain(grain, fn) and $quern.byValue(fn)
//     Return a function of one argument that equals the pure `fn`, but remembers primitive
//     results: for each floor(time / grain) of a number, or for each string.
//
//   $quern.time(value), and $quern.getDay(time) and the like
//     Stand for new Date(value).getTime(), and for the methods of a Date that has that time.
//
//   $quern.split(text, separator)
//     Stands for text.split(separator), where that is one character.
#pragma once

#include <string_view>

#include "plan/analysis.h"
#include "plan/plan.h"

namespace quern {

enum class OptimizeLevel : uint8_t {
  // Whole records and the user's own text. Only CallbackFacts::reads_previous is worked out,
  // because results depend on it.
  kNone,
  // The script has replaced some of Quern's list of pure built-ins, so calls to them prove nothing.
  kDistrustBuiltins,
  kFull,
};

// `script` is valid JavaScript, and running it gave `plan`. What cannot be proved keeps the
// cautious defaults of analysis.h, so this does not fail.
Analysis Optimize(std::string_view script, const Plan& plan, OptimizeLevel level);

}  // namespace quern
