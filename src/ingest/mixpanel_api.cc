#include "ingest/mixpanel_api.h"

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <memory>
#include <thread>

#include "base/error.h"
#include "base/json.h"
#include "base/process.h"
#include "base/units.h"
#include "formats/text_reader.h"

namespace quern {
namespace {

using namespace std::chrono_literals;

constexpr std::array kExportHosts = {"data", "data-eu", "data-in"};
constexpr std::array kQueryHosts = {"", "eu.", "in."};
constexpr size_t kRequestsPerSecond = 3;
constexpr int kMostFailures = 6;
// The limit is by the hour, so a longer refusal has another cause.
constexpr auto kLongestLimit = 75min;
constexpr long kStallSeconds = 1200;

std::string Escaped(const std::string& text) {
  const std::unique_ptr<char, decltype(&curl_free)> escaped(
      curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free);
  return escaped.get();
}

// The secret goes with each request, so only this machine may be asked without TLS.
void RequireSafe(const std::string& url) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  char* part = nullptr;
  if (curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) == CURLUE_OK) {
    curl_url_get(parsed.get(), CURLUPART_HOST, &part, 0);
  }
  const std::string host = part != nullptr ? part : "";
  curl_free(part);
  const bool local = host == "127.0.0.1" || host == "localhost" || host == "[::1]";
  if (url.starts_with("https://") || (url.starts_with("http://") && local)) return;
  throw Error(ErrorCode::kUsage, "--url must start with https://, unless it is on this machine");
}

// An export that fails midway still has status 200. It ends in a notice, or in half a record.
std::string FaultOfBody(std::string_view body, bool one_record) {
  body = Trim(body);
  if (body.empty()) return one_record ? "the answer is empty" : "";
  const std::string_view last = one_record ? body : body.substr(body.rfind('\n') + 1);
  try {
    const Value record = ParseJson(last);
    if (record.Member(one_record ? "results" : "properties").nested()) return "";
  } catch (const Error&) {
    return fmt::format("the answer is cut off at \"{}\"", Excerpt(last));
  }
  return fmt::format("the answer ends with {}", Excerpt(last));
}

struct Transfer {
  // C++ exceptions must not pass through the library.
  template <typename Work>
  bool Try(Work work) {
    try {
      work();
    } catch (...) {
      error = std::current_exception();
    }
    return !error;
  }
  static size_t Write(char* bytes, size_t /*one*/, size_t size, Transfer* self) {
    return self->Try([&] { self->out->Append({bytes, size}); }) ? size : CURL_WRITEFUNC_ERROR;
  }
  static int Poll(Transfer* self, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
    return self->Try(self->poll) ? 0 : 1;
  }

  std::unique_ptr<WritableFile> out;
  std::function<void()> poll;
  std::exception_ptr error;
};

}  // namespace

MixpanelApi::MixpanelApi(MixpanelAccount account, FileSystem& fs, std::string file,
                         PullListener listener)
    : account_(std::move(account)),
      fs_(fs),
      file_(std::move(file)),
      listener_(std::move(listener)) {
  if (!account_.url.empty()) RequireSafe(account_.url);
}

bool MixpanelApi::DownloadDay(const std::string& date) {
  const char* host = kExportHosts.at(static_cast<size_t>(account_.region));
  const std::optional<std::string> refusal = Download(
      fmt::format(
          "{0}/api/2.0/export?project_id={1}&from_date={2}&to_date={2}&time_in_ms=true",
          account_.url.empty() ? fmt::format("https://{}.mixpanel.com", host) : account_.url,
          Escaped(account_.project), date),
      "");
  if (refusal && refusal->find("later than today") == std::string::npos) {
    throw Error(ErrorCode::kIo, "Mixpanel refused to export {}: {}", date, *refusal);
  }
  return !refusal;
}

bool MixpanelApi::DownloadProfiles(const std::string& session, uint64_t page) {
  const char* host = kQueryHosts.at(static_cast<size_t>(account_.region));
  const std::optional<std::string> refusal = Download(
      fmt::format("{}/api/query/engage?project_id={}",
                  account_.url.empty() ? fmt::format("https://{}mixpanel.com", host) : account_.url,
                  Escaped(account_.project)),
      session.empty() ? "page=0" : fmt::format("session_id={}&page={}", Escaped(session), page));
  if (refusal && session.empty()) {
    throw Error(ErrorCode::kIo, "Mixpanel refused to list the profiles: {}", *refusal);
  }
  return !refusal;
}

std::optional<std::string> MixpanelApi::Download(const std::string& url, const std::string& form) {
  const Clock::time_point start = Clock::now();
  std::chrono::milliseconds pause = 500ms;
  for (int failures = 0;; pause = std::min<std::chrono::milliseconds>(2 * pause, 5min)) {
    Answer answer = Send(url, form);
    const std::unique_ptr<MappedFile> body = fs_.Map(file_);
    const std::string text = Excerpt(Trim(body->bytes()));
    if (answer.status == 400) return std::string(Trim(body->bytes().substr(0, 500)));
    if (answer.status == 200 && answer.fault.empty()) {
      answer.fault = FaultOfBody(body->bytes(), /*one_record=*/!form.empty());
      if (answer.fault.empty()) return {};
    }
    const bool limited =
        answer.status == 429 || answer.fault.find("ate limit") != std::string::npos;
    if (answer.status > 200 && answer.status < 500 && !limited) {
      throw Error(ErrorCode::kIo,
                  "Mixpanel answered {}: {}\nCheck the service account, its role in the project, "
                  "--project and --region",
                  answer.status, text);
    }
    const std::string fault = limited ? "Mixpanel's rate limit is reached"
                              : answer.fault.empty()
                                  ? fmt::format("Mixpanel answered {}", answer.status)
                                  : answer.fault;
    const auto wait = std::max<std::chrono::milliseconds>(pause, answer.retry_after);
    if (limited ? Clock::now() + wait - start > kLongestLimit : ++failures == kMostFailures) {
      throw Error(ErrorCode::kIo, "{}. What has been stored is kept: run this again to go on",
                  fault);
    }
    listener_.say(fmt::format("Trying again in {}: {}.", FormatDuration(wait), fault));
    SleepUntil(Clock::now() + wait);
  }
}

MixpanelApi::Answer MixpanelApi::Send(const std::string& url, const std::string& form) {
  if (recent_.size() == kRequestsPerSecond) {
    SleepUntil(recent_.front() + 1s);
    recent_.pop_front();
  }
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle(curl_easy_init(),
                                                                   curl_easy_cleanup);
  CURL* curl = handle.get();
  Transfer transfer = {fs_.Create(file_), listener_.poll};
  std::array<char, CURL_ERROR_SIZE> fault{};
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  if (url.starts_with("http://")) curl_easy_setopt(curl, CURLOPT_PROXY, "");
  if (!form.empty()) curl_easy_setopt(curl, CURLOPT_POSTFIELDS, form.c_str());
  curl_easy_setopt(curl, CURLOPT_USERNAME, account_.username.c_str());
  curl_easy_setopt(curl, CURLOPT_PASSWORD, account_.secret.c_str());
  curl_easy_setopt(curl, CURLOPT_CAINFO, CertificateFile().c_str());
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "quern");
  curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "gzip");
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 30L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, kStallSeconds);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, fault.data());
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, Transfer::Write);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, Transfer::Poll);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &transfer);
  const CURLcode result = curl_easy_perform(curl);
  recent_.push_back(Clock::now());
  if (transfer.error) std::rethrow_exception(transfer.error);

  Answer answer;
  curl_off_t seconds = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &answer.status);
  curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &seconds);
  answer.retry_after = std::chrono::seconds(seconds);
  if (result != CURLE_OK) answer.fault = fault[0] != 0 ? fault.data() : curl_easy_strerror(result);
  return answer;
}

void MixpanelApi::SleepUntil(Clock::time_point end) const {
  for (; Clock::now() < end; listener_.poll()) {
    std::this_thread::sleep_until(std::min(end, Clock::now() + 100ms));
  }
}

}  // namespace quern
