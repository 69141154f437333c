#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "script/loops/element_feed.h"

namespace quern {

// The functions through which a reducer's twin reads columns. optimize/optimizer.h has their
// contract. Each is so small that V8 inlines it.
class TwinColumns {
 public:
  // `record` is the projected shape of the reducer's items. Both outlive this.
  TwinColumns(ElementFeed& feed, const Shape& record) : feed_(feed), record_(record) {}

  // Calls a twin's factory.
  JsValue Instantiate(Scope& scope, JsValue factory);

  // Forgets the objects that were built for the rows of the last batch.
  void StartBatch(Scope& scope);

 private:
  // The part of the record at a path, and the statements that fail where its side is missing.
  struct Place {
    Shape part;
    std::string checks;
    // The rest of the path, such as ["price"], if the part is an object that lives in V8.
    std::string rest;
  };

  JsValue Compile(Scope& scope, const Value& request);
  Place Find(CodeUnit& unit, std::span<const std::string> path);
  JsValue Reader(Scope& scope, const std::vector<std::string>& path);
  std::string Lookup(CodeUnit& unit, const std::vector<std::string>& path);

  ElementFeed& feed_;
  const Shape& record_;
  std::map<std::vector<std::string>, v8::Global<v8::Value>> readers_;
  std::vector<v8::Global<v8::Value>> caches_;
};

}  // namespace quern
