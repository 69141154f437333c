// What the optimiser has proved about a plan's callbacks. The engine picks its paths from this.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "plan/condition.h"
#include "plan/usage.h"

namespace quern {

struct Routine;

// What one function does with an element.
struct ElementFacts {
  // What it observes of its argument, or of each item for a reducer, its result's users included.
  Usage input = Usage::Whole();
  // Whether it leaves its argument, or the items, unchanged.
  bool read_only = false;
  // Whether its result, or its exception, depends only on `input`, and it has no other effect.
  bool pure = false;
  // Whether a call costs more than a hash lookup: it uses dates, patterns, string methods or loops.
  bool costly = false;
};

// The new object that a pure map makes of a stored record. Unless the record holds objects, every
// field is a primitive, or a new Date that is only printed.
struct MappedFields {
  struct Field {
    std::string name;
    std::vector<std::string> path;  // The part of the record that it is, or empty.
    bool is_number = false;
    bool is_date = false;
  };
  std::vector<Field> list;
  bool runs = false;  // Whether the map does more than copy parts of the record.
  Usage input;        // What it observes if no one reads the fields that have a path.
};

struct CallbackFacts : ElementFacts {
  // For a reducer: whether it can see its first parameter.
  bool reads_previous = true;
  // For a reducer of source records, or of their MappedFields: whether the optimised script
  // attaches a twin that reads columns.
  bool has_twin = false;
  // For a filter: whether the optimised script attaches a guard, a pure function that fails only
  // elements that the filter would reject with no effect, and is fit for tabulation.
  std::optional<ElementFacts> guard;
  // For a filter of source records: it rejects, with no effect, a record that passes some of these
  // and fails the next.
  std::vector<Condition> tests;
  bool only_tests = false;  // Whether it accepts the rest, with no effect.
  // For a reducer: it does nothing with an item that fails this, unless that is its first.
  std::optional<Condition> needed;
  std::optional<MappedFields> fields;
  // For a map of other than records: the member of its element that it returns, if that is all.
  std::optional<std::vector<std::string>> member;
  // What to compile, or else why there is nothing.
  std::shared_ptr<const Routine> routine;
  std::string routine_obstacle;
  // The array of what the routine takes from the script, once that has run, or else undefined.
  Value outer;
  // How many sub-expressions the optimised script evaluates once per distinct value.
  int tabulated_parts = 0;
  // Why it is not pure or, for a reducer, has no twin. A phrase for --explain, with a line number.
  std::string obstacle;
};

struct Analysis {
  // One for each of Plan::callbacks.
  std::vector<CallbackFacts> callbacks;
  // What is observed, from there on, of the elements that enter each step. One more entry, which
  // is whole, stands for the output.
  std::vector<Usage> usage;
  // The steps whose reducers may each get a copy of an element, since nothing compares or changes
  // it.
  std::set<size_t> may_copy;
  // The strings and names in the script, if any Usage has computed members.
  std::vector<std::string> strings;
  // The script to run in place of the user's, if it differs. It yields the same plan.
  std::optional<std::string> script;
  // Whether it only adds twins and guards, and so need not run unless one of those is used.
  bool only_adds = false;
};

}  // namespace quern
