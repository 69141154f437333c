#include "server/recommend_endpoint.h"

#include <absl/strings/str_split.h>

#include "base/json.h"
#include "formats/text_reader.h"

namespace quern {
namespace {

constexpr size_t kMostItems = 10'000;

// A JSON array, or else items separated by commas.
std::vector<std::string> BasketOf(const Fields& fields) {
  if (fields["items"].starts_with('[')) return *ListField(fields, "items");
  std::vector<std::string> items;
  for (const auto item : absl::StrSplit(fields["items"], absl::MaxSplits(',', kMostItems))) {
    if (!Trim(item).empty()) items.emplace_back(Trim(item));
  }
  return items;
}

}  // namespace

HttpResponse AnswerRecommend(Service& service, HttpRequest& request) {
  const mining::Model* const model = service.options.model.get();
  if (model == nullptr) throw HttpError(404, "The server has no model; start it with --model FILE");
  ReadFields(request);
  const std::vector<std::string> basket = BasketOf(request.fields);
  if (basket.size() > kMostItems) throw HttpError(413, "A basket can have at most 10,000 items");
  const uint64_t top = CountField(request.fields, "top", mining::kMostRecommendations).value_or(10);
  return {.content_type = kJsonType, .body = ToJson(model->Recommend(basket, top))};
}

}  // namespace quern
