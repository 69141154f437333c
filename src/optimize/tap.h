// Records what code observes of an input.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "plan/usage.h"

namespace quern::optimize {

struct Activity;

// What the taps of one input share.
struct TapTree {
  enum class Input : uint8_t { kOther, kRecord, kTime };
  Input input = Input::kOther;
  bool recent = false;               // Whether its events' times are never negative.
  const Activity* reader = nullptr;  // The callback whose argument it is, if any.
  bool changed = false;              // Whether that callback may change it.
  uint32_t* next_id = nullptr;
};

// Stands for one path into an input. It travels with the value through variables, objects and
// later steps, and each operation on the value leaves its mark on the tap.
class Tap {
 public:
  // A time stays tapped while it is converted in ways that may yet discard its low digits.
  enum class View : uint8_t {
    kItself,
    kShifted,   // Plus a multiple of the grain.
    kQuotient,  // That, over divisor().
    kDate,
    kIsoText,
    kIsoHalves,  // The text split at "T".
  };

  explicit Tap(TapTree& tree) : Tap(tree, nullptr, "") {}

  uint32_t id() const { return id_; }
  TapTree& tree() const { return tree_; }
  View view() const { return view_; }
  int64_t divisor() const { return divisor_; }
  // Whether it is a field of a record that is never an object, or a view of one.
  bool IsScalar() const;
  bool IsTime() const;
  bool IsRecentTime() const;

  // The code sees its type and, for a primitive, its value.
  void Observe() { origin_->exact_ = true; }
  void ObserveWhole();
  void ObserveGrain(int64_t grain);

  // Each gives the tap of what is read, or null if nothing of the input is left in it.
  Tap* Member(const std::string& name);
  Tap* AnyMember();
  // As AnyMember, but a stored record's properties can be supplied on demand.
  Tap* ComputedMember();
  Tap* ItemsFrom(uint32_t index);

  // Requires IsTime().
  Tap& As(View view, int64_t divisor = 1);

  Usage ToUsage() const;

 private:
  Tap(TapTree& tree, Tap* parent, std::string name);
  bool IsInRecord() const;
  // Stands for everything below this, once that no longer matters to the usage.
  Tap* Beyond();

  TapTree& tree_;
  uint32_t id_;
  Tap* parent_;
  std::string name_;
  Tap* origin_ = this;
  View view_ = View::kItself;
  int64_t divisor_ = 1;
  bool is_beyond_ = false;

  bool exact_ = false;
  Usage usage_;  // Without its members.
  std::map<std::string, std::unique_ptr<Tap>> members_;
  std::map<std::pair<View, int64_t>, std::unique_ptr<Tap>> views_;
  std::unique_ptr<Tap> beyond_;
};

inline constexpr int64_t kSecond = 1000;
inline constexpr int64_t kMinute = 60 * kSecond;
inline constexpr int64_t kHour = 60 * kMinute;
inline constexpr int64_t kDay = 24 * kHour;

}  // namespace quern::optimize
