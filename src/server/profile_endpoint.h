#pragma once

#include "server/service.h"

namespace quern {

// Gives a page of the profiles that match the request.
HttpResponse AnswerProfiles(Service& service, HttpRequest& request);

}  // namespace quern
