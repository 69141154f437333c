#include "script/convert.h"

#include <v8-date.h>
#include <v8-json.h>
#include <v8-typed-array.h>
#include <v8-value-serializer.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "base/json.h"
#include "base/text.h"

namespace quern {
namespace {

constexpr int kMaxDepth = 1000;

Value ToValue(Scope& scope, JsValue value, int depth) {
  if (value->IsString()) return Value::String(ToText(scope.isolate(), value));
  if (value->IsNumber()) return Value::Number(value.As<v8::Number>()->Value());
  if (value->IsBoolean()) return Value::Bool(value->IsTrue());
  if (value->IsNull()) return Value::Null();
  if (value->IsDate()) return Value::Date(value.As<v8::Date>()->ValueOf());
  if (value->IsBigInt()) {
    return Value::Number(static_cast<double>(value.As<v8::BigInt>()->Int64Value()));
  }
  if (!value->IsObject() || value->IsFunction()) return {};
  if (depth > kMaxDepth) {
    throw Error(ErrorCode::kScript, "a value is cyclic, or nested more than {} deep", kMaxDepth);
  }
  if (value->IsArray()) {
    Value::Array items(value.As<v8::Array>()->Length());
    for (size_t i = 0; i < items.size(); ++i) {
      items[i] = ToValue(scope, scope.At(value, i), depth + 1);
    }
    return Value::MakeArray(std::move(items));
  }
  const v8::Local<v8::Array> names = scope.Take(value.As<v8::Object>()->GetOwnPropertyNames(
      scope.context(), static_cast<v8::PropertyFilter>(v8::ONLY_ENUMERABLE | v8::SKIP_SYMBOLS),
      v8::KeyConversionMode::kConvertToString));
  Value::Object fields;
  for (uint32_t i = 0; i < names->Length(); ++i) {
    std::string name = ToText(scope.isolate(), scope.At(names, i));
    Value field = ToValue(scope, scope.Get(value, name), depth + 1);
    fields.emplace_back(std::move(name), std::move(field));
  }
  return Value::MakeObject(std::move(fields));
}

}  // namespace

v8::Local<v8::String> ToJs(v8::Isolate* isolate, std::string_view text, bool internalize) {
  if (text.size() > v8::String::kMaxLength) {
    throw Error(ErrorCode::kSizeLimit, "a string of {} bytes is too long for JavaScript",
                text.size());
  }
  const auto type = internalize ? v8::NewStringType::kInternalized : v8::NewStringType::kNormal;
  const auto* const bytes = reinterpret_cast<const uint8_t*>(text.data());
  if (std::reduce(bytes, bytes + text.size(), uint8_t{0}, std::bit_or<uint8_t>()) < 0x80) {
    return v8::String::NewFromOneByte(isolate, bytes, type, static_cast<int>(text.size()))
        .ToLocalChecked();
  }
  // V8's decoder would replace a lone surrogate, whose first byte is this.
  if (text.find('\xED') == std::string_view::npos) {
    return v8::String::NewFromUtf8(isolate, text.data(), type, static_cast<int>(text.size()))
        .ToLocalChecked();
  }
  const std::u16string units = ToUtf16(text);
  return v8::String::NewFromTwoByte(isolate, reinterpret_cast<const uint16_t*>(units.data()), type,
                                    static_cast<int>(units.size()))
      .ToLocalChecked();
}

std::string ToText(v8::Isolate* isolate, JsValue text) {
  const v8::Local<v8::String> string = text.As<v8::String>();
  std::string bytes(string->Utf8LengthV2(isolate), '\0');
  string->WriteUtf8V2(isolate, bytes.data(), bytes.size());
  return bytes;
}

JsValue ToJs(Scope& scope, const Value& value) {
  v8::Isolate* const isolate = scope.isolate();
  switch (value.kind()) {
    case Value::Kind::kUndefined:
      return v8::Undefined(isolate);
    case Value::Kind::kNull:
      return v8::Null(isolate);
    case Value::Kind::kBool:
      return v8::Boolean::New(isolate, value.boolean());
    case Value::Kind::kNumber:
      return NewNumber(scope, value.number());
    case Value::Kind::kDate:
      return scope.Take(v8::Date::New(scope.context(), value.number()));
    case Value::Kind::kString:
      return ToJs(isolate, value.text());
    case Value::Kind::kArray: {
      v8::LocalVector<v8::Value> items(isolate);
      for (const Value& item : value.items()) items.push_back(ToJs(scope, item));
      return NewArray(scope, items);
    }
    default:
      return scope.Take(v8::JSON::Parse(
          scope.context(),
          ToJs(isolate, value.is(Value::Kind::kJson) ? value.text() : ToJson(value))));
  }
}

Value ToValue(Scope& scope, JsValue value) { return ToValue(scope, value, 0); }

JsValue NewNumber(const Scope& scope, double number) {
  return v8::Number::New(scope.isolate(), number);
}

JsValue NewArray(const Scope& scope, v8::LocalVector<v8::Value>& items) {
  return v8::Array::New(scope.isolate(), items.data(), items.size());
}

JsValue NewIndexes(const Scope& scope, Indexes indexes) {
  const v8::Local<v8::ArrayBuffer> buffer = v8::ArrayBuffer::New(
      scope.isolate(), indexes.size_bytes(), v8::BackingStoreInitializationMode::kUninitialized);
  std::ranges::copy(indexes, static_cast<uint32_t*>(buffer->Data()));
  return v8::Int32Array::New(buffer, 0, indexes.size());
}

std::string SerializeValue(Scope& scope, JsValue value) {
  v8::ValueSerializer serializer(scope.isolate());
  serializer.WriteHeader();
  scope.Take(serializer.WriteValue(scope.context(), value));
  const auto [data, size] = serializer.Release();
  const std::unique_ptr<uint8_t, decltype(&std::free)> owner(data, &std::free);
  return {reinterpret_cast<const char*>(data), size};
}

JsValue DeserializeValue(Scope& scope, std::string_view bytes) {
  v8::ValueDeserializer deserializer(scope.isolate(),
                                     reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
  scope.Take(deserializer.ReadHeader(scope.context()));
  return scope.Take(deserializer.ReadValue(scope.context()));
}

}  // namespace quern
