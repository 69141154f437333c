#pragma once

#include "server/service.h"

namespace quern {

// Ranks products for the basket in the field `items`.
HttpResponse AnswerRecommend(Service& service, HttpRequest& request);

}  // namespace quern
