// The endpoints that SDKs send events and profile updates to.
#pragma once

#include "server/service.h"

namespace quern {

HttpResponse AnswerTrack(Service& service, HttpRequest& request);
HttpResponse AnswerImport(Service& service, HttpRequest& request);
HttpResponse AnswerEngage(Service& service, HttpRequest& request);
// Acknowledges and discards, as no query can read groups.
HttpResponse AnswerGroups(Service& service, HttpRequest& request);

}  // namespace quern
