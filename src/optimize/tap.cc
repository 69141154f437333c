#include "optimize/tap.h"

#include <algorithm>
#include <numeric>

namespace quern::optimize {

Tap::Tap(TapTree& tree, Tap* parent, std::string name)
    : tree_(tree), id_((*tree.next_id)++), parent_(parent), name_(std::move(name)) {}

// Whether it is a field of a stored record, or of a side of a join.
bool Tap::IsInRecord() const {
  if (tree_.input != TapTree::Input::kRecord || parent_ == nullptr) return false;
  const bool in_side = parent_->name_ == "event" || parent_->name_ == "user";
  return parent_->parent_ == nullptr || (in_side && parent_->parent_->parent_ == nullptr);
}

bool Tap::IsScalar() const {
  return IsTime() || (IsInRecord() && (name_ == "name" || name_ == "distinct_id" ||
                                       name_ == "dataset" || name_ == "sampling_factor"));
}

bool Tap::IsTime() const {
  if (origin_ != this) return true;
  if (parent_ == nullptr) return tree_.input == TapTree::Input::kTime;
  return IsInRecord() && (name_ == "time" || name_ == "last_seen");
}

bool Tap::IsRecentTime() const {
  return tree_.recent && IsInRecord() && name_ == "time" && parent_->name_ != "user";
}

void Tap::ObserveWhole() {
  Observe();
  if (!IsScalar()) usage_.whole = true;
}

void Tap::ObserveGrain(int64_t grain) {
  origin_->usage_.grain = std::gcd(origin_->usage_.grain, grain);
}

Tap* Tap::Member(const std::string& name) {
  if (is_beyond_) return this;
  if (view_ == View::kIsoHalves && name == "0") {
    ObserveGrain(kDay);
    return nullptr;
  }
  if (IsScalar()) return AnyMember();
  // A loop that walks a structure would make paths without end.
  constexpr int kLongestPath = 6;
  int length = 0;
  for (const Tap* step = this; step->parent_ != nullptr; step = step->parent_) {
    if (++length == kLongestPath || (length < 3 && step->name_ == name && !step->IsInRecord())) {
      return AnyMember();
    }
  }
  std::unique_ptr<Tap>& member = members_[name];
  if (!member) member.reset(new Tap(tree_, this, name));
  return member.get();
}

Tap* Tap::AnyMember() {
  ObserveWhole();
  return Beyond();
}

Tap* Tap::ComputedMember() {
  if (!IsInRecord() || name_ != "properties") return AnyMember();
  usage_.computed_members = true;
  return Beyond();
}

Tap* Tap::ItemsFrom(uint32_t index) {
  if (IsScalar()) return AnyMember();
  usage_.whole_from = std::min(usage_.whole_from, index);
  return Beyond();
}

Tap* Tap::Beyond() {
  if (IsScalar()) return nullptr;
  if (is_beyond_) return this;
  if (!beyond_) {
    beyond_.reset(new Tap(tree_, this, ""));
    beyond_->is_beyond_ = true;
  }
  return beyond_.get();
}

Tap& Tap::As(View view, int64_t divisor) {
  std::unique_ptr<Tap>& converted = origin_->views_[{view, divisor}];
  if (!converted) {
    converted.reset(new Tap(tree_, nullptr, ""));
    converted->origin_ = origin_;
    converted->view_ = view;
    converted->divisor_ = divisor;
  }
  return *converted;
}

Usage Tap::ToUsage() const {
  if (usage_.whole) return Usage::Whole();
  Usage usage = usage_;
  if (exact_ || usage.grain == 1) usage.grain = 0;
  for (const auto& [name, member] : members_) usage.members.emplace(name, member->ToUsage());
  return usage;
}

}  // namespace quern::optimize
