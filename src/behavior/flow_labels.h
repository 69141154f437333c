#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "behavior/event_input.h"

namespace quern {

// What each event is called in a path: its name, or for an event that is split by a value,
// "name: value", with the first pattern that matches in place of the value.
class FlowLabels {
 public:
  // Two labels that are no events: "$more" and "$drop_off".
  enum class Mark : uint8_t { kMore, kDropOff };

  FlowLabels(const EventInput& input, const Value& options);

  // Equal labels have equal codes.
  Vector Label(ColumnBatch& batch);
  uint32_t code(Mark mark) const {
    return kFirstEntry + name_.dictionary->size() + static_cast<uint32_t>(mark);
  }

 private:
  struct Splitter {
    std::string event;
    uint32_t name_code;
    EventValues values;
  };

  uint32_t Code(const std::string& event, const Value& value);

  const Shape name_;
  std::vector<Splitter> splitters_;
  std::vector<std::string> patterns_;
  std::shared_ptr<Extras> extras_;
  absl::flat_hash_map<std::string, uint32_t> codes_;
};

// For each row, an array of the labels in `parts`, which are null after the end of its path.
Vector JoinPaths(std::span<const Vector> parts);

}  // namespace quern
