#pragma once

#include "mine/model/model.h"
#include "server/http.h"

namespace quern {

// Ranks products for the basket in the field `items`. `model` is null if the server has none.
HttpResponse AnswerRecommend(const mining::Model* model, HttpRequest& request);

}  // namespace quern
