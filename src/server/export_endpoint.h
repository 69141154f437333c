#pragma once

#include "server/service.h"

namespace quern {

// Gives stored events in the form of Mixpanel's raw export.
HttpResponse AnswerExport(Service& service, HttpRequest& request);

}  // namespace quern
