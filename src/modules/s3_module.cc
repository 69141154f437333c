#include <aws/core/Aws.h>
#include <aws/core/auth/AWSCredentialsProviderChain.h>
#include <aws/core/client/DefaultRetryStrategy.h>
#include <aws/core/utils/StringUtils.h>
#include <aws/core/utils/stream/PreallocatedStreamBuf.h>
#include <aws/s3/S3Client.h>
#include <aws/s3/model/AbortMultipartUploadRequest.h>
#include <aws/s3/model/CompleteMultipartUploadRequest.h>
#include <aws/s3/model/CopyObjectRequest.h>
#include <aws/s3/model/CreateMultipartUploadRequest.h>
#include <aws/s3/model/DeleteObjectRequest.h>
#include <aws/s3/model/GetObjectRequest.h>
#include <aws/s3/model/HeadBucketRequest.h>
#include <aws/s3/model/HeadObjectRequest.h>
#include <aws/s3/model/ListObjectsV2Request.h>
#include <aws/s3/model/PutObjectRequest.h>
#include <aws/s3/model/UploadPartCopyRequest.h>
#include <aws/s3/model/UploadPartRequest.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <sstream>
#include <utility>

#include "base/error.h"
#include "base/parallel.h"
#include "base/process.h"
#include "cloud/object_store.h"

namespace quern {
namespace {

namespace model = Aws::S3::Model;
using Code = Aws::Http::HttpResponseCode;

constexpr uint64_t kLeastPart = 32 << 20;
constexpr uint64_t kMostParts = 10'000;
constexpr unsigned kPartsAtOnce = 4;

struct Address {
  explicit Address(const std::string& url) {
    const size_t slash = std::min(url.find('/', kS3Scheme.size()), url.size());
    bucket = url.substr(kS3Scheme.size(), slash - kS3Scheme.size());
    if (bucket.empty()) throw Error(ErrorCode::kUsage, "{} names no bucket", url);
    // As in a path, "a//b" is "a/b".
    for (const char letter : url.substr(slash)) {
      if (letter != '/' || (!key.empty() && key.back() != '/')) key += letter;
    }
  }

  template <typename Request>
  Request To() const {
    Request request;
    request.WithBucket(bucket).WithKey(key);
    return request;
  }
  std::string CopySource() const { return bucket + '/' + key; }

  std::string bucket;
  std::string key;
};

// A request's body, which is not copied.
class Body final : public Aws::IOStream {
 public:
  explicit Body(std::string_view bytes)
      : Aws::IOStream(&buffer_),
        buffer_(reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data())), bytes.size()) {}

 private:
  Aws::Utils::Stream::PreallocatedStreamBuf buffer_;
};

// The server's own message is left out where it may quote the key id or the signed request.
[[noreturn]] void Fail(std::string_view verb, const std::string& url,
                       const Aws::S3::S3Error& error) {
  const Code code = error.GetResponseCode();
  std::string cause = error.GetMessage();
  if (code == Code::FORBIDDEN || code == Code::BAD_REQUEST || code == Code::UNAUTHORIZED) {
    cause = fmt::format(
        "S3 refused ({}). Check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, and "
        "what they may do",
        error.GetExceptionName().empty() ? fmt::format("status {}", static_cast<int>(code))
                                         : error.GetExceptionName());
  }
  throw Error(ErrorCode::kIo, "cannot {} {}: {}", verb, url, cause);
}

template <typename Outcome>
auto Require(Outcome outcome, std::string_view verb, const std::string& url) {
  if (!outcome.IsSuccess()) Fail(verb, url, outcome.GetError());
  return outcome.GetResultWithOwnership();
}

template <typename Outcome>
bool FailedWith(const Outcome& outcome, Code code) {
  return !outcome.IsSuccess() && outcome.GetError().GetResponseCode() == code;
}

// Keeps one header of the request's response.
void WatchHeader(Aws::AmazonWebServiceRequest& request, const char* name, std::string& value) {
  request.SetHeadersReceivedEventHandler(
      [name, &value](const Aws::Http::HttpRequest*, const Aws::Http::HttpResponse* response) {
        if (response->HasHeader(name)) value = response->GetHeader(name);
      });
}

class AwsStore final : public ObjectStore {
 public:
  AwsStore() {
    Aws::InitAPI({});
    credentials_ = std::make_shared<Aws::Auth::DefaultAWSCredentialsProviderChain>();
  }

  std::optional<ObjectHead> Head(const std::string& url) override {
    const Address address(url);
    if (address.key.empty() || address.key.ends_with('/')) return {};
    auto request = address.To<model::HeadObjectRequest>();
    std::string date;
    WatchHeader(request, "date", date);
    model::HeadObjectOutcome outcome = ClientFor(address).HeadObject(request);
    if (FailedWith(outcome, Code::NOT_FOUND)) return {};
    const model::HeadObjectResult head = Require(std::move(outcome), "examine", url);
    const Aws::Utils::DateTime now(date, Aws::Utils::DateFormat::RFC822);
    return ObjectHead{
        {false, static_cast<uint64_t>(head.GetContentLength()), head.GetLastModified().Seconds()},
        head.GetETag(),
        std::chrono::seconds(now.Seconds() - head.GetLastModified().Seconds())};
  }

  std::vector<ListedObject> List(const std::string& url, bool any) override {
    const Address folder(url + '/');
    model::ListObjectsV2Request request;
    request.WithBucket(folder.bucket).WithPrefix(folder.key).WithDelimiter("/");
    if (any) request.SetMaxKeys(2);  // The first may be a marker of the folder itself.
    std::vector<ListedObject> found;
    const auto add = [&](const std::string& key, FileStatus status) {
      std::string name = key.substr(folder.key.size());
      if (name.ends_with('/')) name.pop_back();
      if (!name.empty()) found.push_back({std::move(name), status});
    };
    do {
      const auto page = Require(ClientFor(folder).ListObjectsV2(request), "list", url);
      for (const auto& prefix : page.GetCommonPrefixes()) add(prefix.GetPrefix(), {true});
      for (const auto& object : page.GetContents()) {
        add(object.GetKey(),
            {false, static_cast<uint64_t>(object.GetSize()), object.GetLastModified().Seconds()});
      }
      request.SetContinuationToken(page.GetNextContinuationToken());
    } while (!request.GetContinuationToken().empty() && !any);
    std::ranges::stable_sort(found, {}, &ListedObject::name);
    return found;
  }

  std::string Read(const std::string& url, uint64_t offset, size_t size) override {
    const Address address(url);
    auto request = address.To<model::GetObjectRequest>();
    request.SetRange(fmt::format("bytes={}-{}", offset, offset + size - 1));
    // A stream that has its room from the start copies nothing as it fills.
    request.SetResponseStreamFactory(
        [size] { return Aws::New<std::stringstream>("quern", std::string(size, '\0')); });
    const auto result = Require(ClientFor(address).GetObject(request), "read", url);
    if (std::cmp_not_equal(result.GetContentLength(), size)) {
      throw Error(ErrorCode::kIo, "{} became shorter while it was being read", url);
    }
    return std::move(dynamic_cast<std::stringstream&>(result.GetBody())).str();
  }

  void Put(const std::string& url, std::string_view bytes) override {
    const Address address(url);
    const Aws::S3::S3Client& client = ClientFor(address);
    if (bytes.size() <= kLeastPart) {
      Require(client.PutObject(PutRequest(address, bytes)), "write", url);
      return;
    }
    InParts(url, bytes.size(), [&](const std::string& id, int part, uint64_t at, uint64_t size) {
      auto request = address.To<model::UploadPartRequest>();
      request.WithUploadId(id).WithPartNumber(part);
      request.SetBody(std::make_shared<Body>(bytes.substr(at, size)));
      return Require(client.UploadPart(request), "write", url).GetETag();
    });
  }

  std::optional<std::string> PutIf(const std::string& url, std::string_view bytes,
                                   const std::string& etag) override {
    const Address address(url);
    model::PutObjectRequest request = PutRequest(address, bytes);
    etag.empty() ? request.SetIfNoneMatch("*") : request.SetIfMatch(etag);
    model::PutObjectOutcome outcome = ClientFor(address).PutObject(request);
    if (FailedWith(outcome, Code::PRECONDITION_FAILED) || FailedWith(outcome, Code::CONFLICT) ||
        (!etag.empty() && FailedWith(outcome, Code::NOT_FOUND))) {
      return {};
    }
    return Require(std::move(outcome), "write", url).GetETag();
  }

  void Copy(const std::string& from, const std::string& to, uint64_t size) override {
    const Address address(to);
    const Aws::S3::S3Client& client = ClientFor(address);
    const std::string source = Address(from).CopySource();
    if (size <= kLeastPart) {
      Require(client.CopyObject(address.To<model::CopyObjectRequest>().WithCopySource(source)),
              "write", to);
      return;
    }
    InParts(to, size, [&](const std::string& id, int part, uint64_t at, uint64_t length) {
      auto request = address.To<model::UploadPartCopyRequest>();
      request.WithUploadId(id).WithPartNumber(part).WithCopySource(source);
      request.SetCopySourceRange(fmt::format("bytes={}-{}", at, at + length - 1));
      return Require(client.UploadPartCopy(request), "write", to).GetCopyPartResult().GetETag();
    });
  }

  void Delete(const std::string& url) override {
    const Address address(url);
    Require(ClientFor(address).DeleteObject(address.To<model::DeleteObjectRequest>()), "remove",
            url);
  }

 private:
  // Sends one part of an upload, and gives its ETag.
  using SendPart =
      std::function<std::string(const std::string& id, int part, uint64_t at, uint64_t size)>;

  static model::PutObjectRequest PutRequest(const Address& address, std::string_view bytes) {
    auto request = address.To<model::PutObjectRequest>();
    request.SetBody(std::make_shared<Body>(bytes));
    request.SetContentType("application/octet-stream");
    return request;
  }

  void InParts(const std::string& url, uint64_t size, const SendPart& send) {
    const Address address(url);
    const Aws::S3::S3Client& client = ClientFor(address);
    auto start = address.To<model::CreateMultipartUploadRequest>();
    start.SetContentType("application/octet-stream");
    const std::string id = Require(client.CreateMultipartUpload(start), "write", url).GetUploadId();
    const uint64_t step = std::max(kLeastPart, (size / kMostParts) + 1);
    std::vector<model::CompletedPart> parts((size + step - 1) / step);
    try {
      ParallelFor(parts.size(), kPartsAtOnce, [&](size_t i) {
        const int number = static_cast<int>(i + 1);
        parts[i].WithPartNumber(number).SetETag(
            send(id, number, i * step, std::min(step, size - (i * step))));
      });
      auto end = address.To<model::CompleteMultipartUploadRequest>();
      end.WithUploadId(id).SetMultipartUpload(model::CompletedMultipartUpload().WithParts(parts));
      Require(client.CompleteMultipartUpload(end), "write", url);
    } catch (const Error&) {
      // The parts of an open upload are paid for.
      client.AbortMultipartUpload(
          address.To<model::AbortMultipartUploadRequest>().WithUploadId(id));
      throw;
    }
  }

  // A bucket answers only in its own region, and names it even when it refuses.
  const Aws::S3::S3Client& ClientFor(const Address& address) {
    const std::scoped_lock lock(mutex_);
    std::unique_ptr<Aws::S3::S3Client>& client = clients_[address.bucket];
    if (client) return *client;
    model::HeadBucketRequest request;
    request.SetBucket(address.bucket);
    std::string region;
    WatchHeader(request, "x-amz-bucket-region", region);
    const model::HeadBucketOutcome outcome = NewClient("")->HeadBucket(request);
    const std::string url = std::string(kS3Scheme) + address.bucket;
    if (FailedWith(outcome, Code::REQUEST_NOT_MADE)) Fail("reach", url, outcome.GetError());
    if (FailedWith(outcome, Code::NOT_FOUND)) {
      throw Error(ErrorCode::kBadInput, "there is no bucket {}", url);
    }
    return *(client = NewClient(region));
  }

  std::unique_ptr<Aws::S3::S3Client> NewClient(const std::string& region) const {
    Aws::S3::S3ClientConfiguration config(
        Aws::Client::ClientConfigurationInitValues{.shouldDisableIMDS = true});
    if (!region.empty()) config.region = region;
    config.endpointOverride = VariableOr("AWS_ENDPOINT_URL_S3", VariableOr("AWS_ENDPOINT_URL", ""));
    config.useVirtualAddressing = config.endpointOverride.empty();
    config.caFile = VariableOr("AWS_CA_BUNDLE", CertificateFile());
    config.allowSystemProxy = true;
    config.connectTimeoutMs = 5'000;
    config.requestTimeoutMs = 60'000;  // With no byte moving.
    config.retryStrategy = std::make_shared<Aws::Client::DefaultRetryStrategy>(7);
    // Many servers that are like S3 do not know its newer checksums.
    config.checksumConfig.requestChecksumCalculation =
        Aws::Client::RequestChecksumCalculation::WHEN_REQUIRED;
    config.checksumConfig.responseChecksumValidation =
        Aws::Client::ResponseChecksumValidation::WHEN_REQUIRED;
    return std::make_unique<Aws::S3::S3Client>(credentials_, nullptr, config);
  }

  std::shared_ptr<Aws::Auth::AWSCredentialsProvider> credentials_;
  std::mutex mutex_;
  std::map<std::string, std::unique_ptr<Aws::S3::S3Client>> clients_;
};

// Never destroyed, since the SDK cannot be shut down safely while the process exits.
ObjectStore& TheStore() {
  static auto* const store = new AwsStore;
  return *store;
}

}  // namespace
}  // namespace quern

extern "C" const quern::S3Module quern_module = {quern::TheStore};
