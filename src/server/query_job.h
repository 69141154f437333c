#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "server/service.h"

namespace quern {

// One request's query, from its place in the queue to its entry among the jobs.
class QueryJob {
 public:
  // A listener throws this to end the query with no fault.
  struct Enough {};

  // From the fields `script` and `params`. Throws a 400 if they are wrong.
  static QuerySpec SpecOf(const Service& service, const Fields& fields);

  // Calls `write` on a thread of its own, once the query's turn has come.
  static HttpResponse Answer(Service& service, const HttpRequest& request, QuerySpec spec,
                             std::string_view source, std::string content_type,
                             std::function<void(QueryJob& job, BodyPipe& body)> write);

  // Throws as Query::Run does. `listener` has no `progress`.
  void Run(QueryListener listener);

  // These two are for afterwards.
  Value trace() const { return query_ && spec_.trace ? query_->trace() : Value::Null(); }
  Value ToValue() const { return job_.ToValue(/*with_stats=*/true); }

 private:
  QueryJob(Service& service, const QuerySpec& spec, Job& job, const std::function<void()>& check)
      : service_(service), spec_(spec), job_(job), check_(check) {}

  Service& service_;
  const QuerySpec& spec_;
  Job& job_;
  const std::function<void()>& check_;
  std::optional<Query> query_;
};

}  // namespace quern
