#include "server/profile_endpoint.h"

#include <algorithm>
#include <span>
#include <utility>

#include "base/random_name.h"
#include "ingest/export.h"
#include "server/row_selection.h"

namespace quern {
namespace {

constexpr size_t kPageSize = 1000;
constexpr uint32_t kBatchUsers = 8192;
// The session of a result with no second page, which is not worth keeping.
constexpr std::string_view kNoSession = "0";

HttpError SessionExpired() { return {400, "The session has expired; start again without it"}; }

struct ProfileQuery {
  Selector where;
  std::optional<std::vector<std::string>> ids;
  std::optional<std::vector<std::string>> properties;
  uint64_t page = 0;
  std::shared_ptr<const ProfileSession> session;
};

ProfileQuery ParseQuery(const Fields& fields, ProfileSessions& sessions) {
  for (const char* name : {"filter_by_cohort", "behaviors", "data_group_id"}) {
    if (fields[name].empty()) continue;
    throw HttpError(400, fmt::format("{} is not supported: Quern has no cohorts, behaviour filters "
                                     "or groups. Use a JQL query",
                                     name));
  }
  const std::string_view where = fields["where"].empty() ? fields["selector"] : fields["where"];
  ProfileQuery query = {.where = ParseSelector(where, SelectorScope::kProfile),
                        .ids = ListField(fields, "distinct_ids"),
                        .properties = ListField(fields, "output_properties"),
                        .page = CountField(fields, "page", UINT32_MAX).value_or(0)};
  if (!fields["distinct_id"].empty()) {
    if (!query.ids) query.ids.emplace();
    query.ids->emplace_back(fields["distinct_id"]);
  }
  if (const std::string_view id = fields["session_id"]; !id.empty() && id != kNoSession) {
    query.session = sessions.Find(id);
    if (!query.session) throw SessionExpired();
  }
  return query;
}

// Calls `visit` with the profiles of the ascending codes in `users`, some at a time.
void ForEachBatch(const Snapshot& snapshot, std::span<const uint32_t> users,
                  const std::function<void(const Rows&)>& visit) {
  while (!users.empty()) {
    const auto batch =
        users.first(std::ranges::lower_bound(users, users[0] + kBatchUsers) - users.begin());
    const std::unique_ptr<Rows> rows = snapshot.Profiles(batch.front(), batch.back() + 1);
    const Vector ids = rows->Read(kUserColumn);
    Buffer<uint32_t> positions;
    for (uint32_t row = 0; row < rows->size(); ++row) {
      if (std::ranges::binary_search(batch, ids.code(row))) positions.push_back(row);
    }
    visit(*rows->Select(positions));
    users = users.subspan(batch.size());
  }
}

std::vector<uint32_t> CodesOf(const Dictionary& users, const std::vector<std::string>& ids) {
  std::vector<uint32_t> codes;
  for (const std::string& id : ids) {
    if (const auto entry = users.Find(id)) codes.push_back(kFirstEntry + *entry);
  }
  std::ranges::sort(codes);
  return codes;
}

std::vector<uint32_t> MatchingUsers(const Snapshot& snapshot, const ProfileQuery& query,
                                    const std::function<void()>& check) {
  std::vector<uint32_t> users;
  const auto match = [&](const Rows& rows) {
    check();
    const Vector ids = rows.Read(kUserColumn);
    for (const uint32_t row : MatchingRows(snapshot, Table::kPeople, rows, query.where)) {
      users.push_back(ids.code(row));
    }
  };
  if (query.ids) {
    ForEachBatch(snapshot, CodesOf(snapshot.users(), *query.ids), match);
    return users;
  }
  const uint32_t end = kFirstEntry + snapshot.users().size();
  for (uint32_t first = kFirstEntry; first < end; first += kBatchUsers) {
    match(*snapshot.Profiles(first, std::min(end, first + kBatchUsers)));
  }
  return users;
}

std::shared_ptr<const ProfileSession> StartSession(Service& service, const ProfileQuery& query,
                                                   const std::function<void()>& check) {
  const auto session = std::make_shared<ProfileSession>();
  session->held = Snapshot::Open(LocalFileSystem(), service.options.store);
  session->token = session->held->token();
  session->users = MatchingUsers(*session->held, query, check);
  const bool keep = session->users.size() >= kPageSize;
  session->id = keep ? RandomName() : kNoSession;
  if (keep) service.profile_sessions.Add(session);
  return session;
}

// `quern forget` removes the files even of a snapshot that is held.
std::shared_ptr<const Snapshot> Reopen(const std::string& store, const ProfileSession& session) {
  try {
    return Snapshot::Open(LocalFileSystem(), store, session.token);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kIo) throw;
    throw SessionExpired();
  }
}

void WritePage(const Snapshot& snapshot, const ProfileSession& session, const ProfileQuery& query,
               BodyPipe& body) {
  std::span<const uint32_t> users = session.users;
  users = users.subspan(std::min(users.size(), query.page * kPageSize));
  users = users.first(std::min(users.size(), kPageSize));
  body.Write(fmt::format(
      R"({{"page":{},"page_size":{},"session_id":"{}","status":"ok","total":{},"results":[)",
      query.page, kPageSize, session.id, session.users.size()));
  const char* separator = "";
  ForEachBatch(snapshot, users, [&](const Rows& rows) {
    ExportProfiles(rows, query.properties, [&](std::string_view profile) {
      body.Write(std::exchange(separator, ","));
      body.Write(profile);
    });
  });
  body.Write("]}");
}

}  // namespace

HttpResponse AnswerProfiles(Service& service, HttpRequest& request) {
  ReadFields(request);
  const auto write = [&service, query = ParseQuery(request.fields, service.profile_sessions)](
                         BodyPipe& body, const std::function<void()>& check) {
    const auto session = query.session ? query.session : StartSession(service, query, check);
    WritePage(*Reopen(service.options.store, *session), *session, query, body);
  };
  return service.Read(request, kJsonType, write);
}

}  // namespace quern
