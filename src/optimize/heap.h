// The objects that a script may make, and the operations on them.
//
// Nothing is ever removed: a member holds every value that it may hold at any time. An object
// escapes when code outside the analysis can reach it, and from then on may hold and do anything.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "optimize/activity.h"
#include "optimize/syntax.h"
#include "optimize/tap.h"
#include "optimize/values.h"

namespace quern::optimize {

struct Frame;

// Stands for all the objects made at one place in one chain of calls.
struct Object {
  enum class Class : uint8_t {
    kPlain,
    kRecord,      // An event, a profile or a join row.
    kProperties,  // Of a stored record.
    kData,        // Any array, object or date that JSON or the store can give.
    kArray,
    kDate,
    kRegExp,
    kSet,
    kMap,
    kMethod,      // Any method of a built-in type, when it is read and not called.
    kChain,       // From _.chain.
    kCollection,  // From Events, People or join.
    kGlobal,
    // These can be called.
    kClosure,
    kBuiltin,
    kRecipe,  // A reducer or mapper from `mixpanel`, which holds its arguments.
  };
  struct Field {
    Values values;
    bool always_present = false;
  };

  uint32_t id = 0;
  Class type = Class::kPlain;
  Activity* maker = nullptr;
  std::map<std::string, Field, std::less<>> fields;
  Values unnamed;   // What is stored under computed names.
  Values contents;  // All of the above.
  bool escaped = false;
  bool changed_late = false;  // After main() has returned.
  bool compared = false;      // With what may be itself, after a sort or a reduction.
  uint32_t visit = 0;

  const Node* function = nullptr;  // Of a closure, with the frame that it captures.
  Frame* outer = nullptr;
  Object* prototype = nullptr;  // The one that a closure starts with, once that is needed.
  std::string name;  // Of a built-in, such as "Math.floor". A regular expression's flags.

  bool is(Class other) const { return type == other; }
  bool IsCallable() const { return type >= Class::kClosure; }
  // What the script may have stored under `member`, other than by a computed name.
  Values Own(const std::string& member) const;
};

// Thrown when the analysis would take too long, or meets what it cannot follow.
struct GiveUp {};

class Heap {
 public:
  Heap(size_t budget, bool trusts_builtins);

  // Effects are charged to an activity, and blamed on a node.
  struct Place {
    Activity* activity = nullptr;
    const Node* node = nullptr;
  };
  Place& place() { return place_; }
  Activity& activity() const { return *place_.activity; }
  Activity& engine() { return engine_; }

  bool trusts_builtins() const { return trusts_builtins_; }
  // Whether a function's text may be turned into a string.
  bool shows_code() const { return shows_code_; }
  const std::vector<Object*>& escaped_closures() const { return escaped_closures_; }

  // The analysis repeats until a pass changes nothing.
  bool TakeChanged();
  void Grow(Values& values, const Values& added) { changed_ |= values.Add(added); }
  void Raise(bool& flag);
  void Charge(size_t work);

  Values Number(double number);
  Values String(const std::string& text);
  Object& Make(Object::Class type);
  Tap& MakeTap(TapTree tree);
  // Any primitive, or a kData object that holds the same.
  Values DataIn(Object& data);
  // These build a new object, so they have no effect. Define's member is always present, and
  // Fill's are unnamed.
  void Put(Object& object, const Key& key, const Values& values);
  void Define(Object& object, const std::string& name, const Values& values);
  void Fill(Object& object, const Values& values);

  Values Load(const Values& from, const Key& key);
  // Every member's value, as a loop would see them.
  Values Contents(const Values& of);
  void Store(const Values& into, const Key& key, const Values& values);
  // For state that is not a member, such as a date's time.
  void Read(const Object& object);
  void Change(const Values& values);

  // The ways to observe a value: its truth, type or identity; as a primitive; and all of it.
  static void Test(const Values& values);
  void Coerce(const Values& values);
  void Show(const Values& values);
  // Whether two are the same.
  void Compare(const Values& a, const Values& b);
  // Its keys.
  void Enumerate(const Values& values);

  void Escape(const Values& values);
  // Hands `values` to code that the analysis cannot see, and gives what that returns.
  Values RunUnknown(const Values& values);
  // Notes that `values` are put where they may outlive the call.
  static void Keep(const Values& values);

 private:
  void LoadNative(const std::string& name, Values& result) const;
  void LoadFrom(Object& object, const Key& key, Values& result);
  void LoadTaps(const Values& from, const Key& key, Values& result) const;
  void Reveal(const Values& values, bool into_objects);

  size_t budget_;
  bool trusts_builtins_;
  bool changed_ = false;
  bool shows_code_ = false;
  uint32_t next_id_ = 0;
  uint32_t visit_ = 0;
  Activity engine_ = {.phase = Activity::Phase::kEngine};
  Place place_ = {.activity = &engine_};
  std::deque<Object> objects_;
  std::deque<TapTree> tap_trees_;
  std::deque<Tap> taps_;
  std::unordered_map<std::string, Constant> strings_;
  std::unordered_map<double, Constant> numbers_;
  std::vector<Object*> escaped_closures_;
  Object& method_;
};

}  // namespace quern::optimize
