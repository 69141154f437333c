// What the web console asks of the server. web/ has the console itself.
#pragma once

#include "server/service.h"

namespace quern {

HttpResponse AnswerConsoleFile(Service& service, HttpRequest& request);
HttpResponse AnswerSignIn(Service& service, HttpRequest& request);
HttpResponse AnswerStore(Service& service, HttpRequest& request);
HttpResponse AnswerCsv(Service& service, HttpRequest& request);
HttpResponse AnswerJobs(Service& service, HttpRequest& request);
HttpResponse AnswerJob(Service& service, HttpRequest& request);
HttpResponse AnswerCancel(Service& service, HttpRequest& request);
// In console_run.cc.
HttpResponse AnswerRun(Service& service, HttpRequest& request);

}  // namespace quern
