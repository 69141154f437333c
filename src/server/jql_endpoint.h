#pragma once

#include "server/service.h"

namespace quern {

// Runs the request's `script`.
HttpResponse AnswerJql(Service& service, HttpRequest& request);

}  // namespace quern
