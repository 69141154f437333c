// --transform, as an import sees it. Running the script is the caller's affair.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/text_reader.h"
#include "ingest/import.h"

namespace quern {

// Holds records back, and passes on what the transform makes of them.
class TransformingSink final : public RecordSink {
 public:
  TransformingSink(const RecordTransform& transform, RecordSink& next)
      : transform_(transform), next_(next) {}

  void Add(const Record& record) override;
  bool Reject(std::string_view source, std::string_view reason) override;
  // Must come last.
  void Flush();

  uint64_t records() const { return records_; }

 private:
  void Deliver(std::string_view result, std::string_view source, std::string_view json);

  const RecordTransform& transform_;
  RecordSink& next_;
  std::vector<std::string_view> sources_;
  std::vector<std::string> held_;
  size_t held_bytes_ = 0;
  uint64_t records_ = 0;
  bool going_ = true;
};

}  // namespace quern
