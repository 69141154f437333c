#include "worker/batch_server.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <filesystem>

#include "base/bytes.h"
#include "base/process.h"
#include "cloud/object_store.h"
#include "formats/grid.h"
#include "shuffle/block_writer.h"
#include "worker/batch.h"
#include "worker/frame.h"
#include "worker/result_piece.h"
#include "worker/watchdog.h"

namespace quern {
namespace {

constexpr uint64_t kParcelsInMemory = 4 << 20;

std::string Receive() {
  std::optional<std::string> packet = ReadPacket(STDIN_FILENO);
  if (!packet) ExitAbandoned();
  return std::move(*packet);
}

void Send(std::string_view packet) {
  if (!WritePacket(STDOUT_FILENO, packet)) ExitAbandoned();
}

std::string HostName() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

// The parcels of one task's blocks, without their bytes.
std::vector<Parcel> Address(const std::vector<Block>& blocks, uint32_t task, bool result) {
  std::vector<Parcel> parcels;
  const std::vector<ResultPlace> places = PlacesOf(task, blocks);
  for (const Block& block : blocks) {
    Parcel parcel{.task = task, .sequence = static_cast<uint32_t>(parcels.size())};
    if (result) {
      ResultPlace place = places[parcel.sequence];
      parcel.first_row = place.row;
      parcel.low = AddressOf(place);
      place.row += std::max(block.rows, 1UL) - 1;
      parcel.high = AddressOf(place);
    } else if (block.route == Block::Route::kPartition) {
      parcel.high = parcel.low = AddressOf({block.partition});
    } else if (block.sorted()) {
      parcel.low = block.first_key;
      parcel.high = block.last_key;
    }
    parcels.push_back(std::move(parcel));
  }
  return parcels;
}

class BatchServer {
 public:
  explicit BatchServer(const std::function<Reply(Request)>& answer) : answer_(answer) {}

  void ServeOne() {
    std::string query = Receive();
    auto batch = Decode<TaskBatch>(Receive());
    report_ = {.attempt = Decode<Attempt>(Receive())};
    ReceiveParcels();
    if (query != prepared_) Prepare(std::move(query));
    try {
      if (!report_.failure) Run(batch);
    } catch (const Error& error) {
      report_.failure = {error.code(), fmt::format("on {}: {}", HostName(), error.what())};
    }
    const std::optional<Failure>& failure = report_.failure || report_.replies.empty()
                                                ? report_.failure
                                                : report_.replies.back().failure;
    report_.worth_retry = failure && failure->code == ErrorCode::kIo;
    Send(Encode(report_));
    SendParcels();
    received_.clear();
    std::filesystem::remove_all(folder_);
  }

 private:
  void ReceiveParcels() {
    BlockWriter spool(folder_, kParcelsInMemory);
    for (std::string packet = Receive(); !packet.empty(); packet = Receive()) {
      spool.Put(std::move(received_.emplace_back(Decode<Parcel>(packet)).block));
    }
    for (size_t i = 0; Block& block : spool.Release()) received_[i++].block = std::move(block);
    std::ranges::sort(received_, {}, [](const Parcel& p) { return std::pair(p.task, p.sequence); });
  }

  void Prepare(std::string encoded) {
    prepared_.clear();
    query_ = Decode<ClusterQuery>(encoded);
    for (const std::string& variable : query_.environment) {
      const size_t equals = variable.find('=');
      setenv(variable.substr(0, equals).c_str(), variable.c_str() + equals + 1, 1);
    }
    std::error_code not_shared;
    std::filesystem::current_path(query_.working_folder, not_shared);
    QuerySpec spec = query_.spec;
    // This machine may have other files at the same path, so it must find its own. S3 is one for
    // all.
    std::erase_if(spec.file_lists, [](const FileList& list) {
      return list.patterns.find(kS3Scheme) == std::string::npos;
    });
    spec.query_folder = std::filesystem::path(TemporaryFolder()).replace_filename("quern-shared");
    if (!spec.keep_blocks) spec.block_folder = folder_;
    const Reply reply = answer_({.kind = Request::Kind::kPrepare, .query = std::move(spec)});
    stages_ = reply.stages.size();
    if (!reply.failure && reply.digest == query_.digest) {
      prepared_ = std::move(encoded);
      return;
    }
    // It went well on the coordinator's machine, so the script is not to blame.
    const bool passing = reply.failure && reply.failure->code == ErrorCode::kIo;
    report_.failure = {
        passing ? ErrorCode::kIo : ErrorCode::kBadInput,
        fmt::format("on {}: {}. Every executor must see the same store and files, at the same "
                    "path or on S3. For standard input and --data, give a shared --temp-dir",
                    HostName(),
                    reply.failure ? reply.failure->message : "main() built another query")};
  }

  void Run(TaskBatch& batch) {
    if (query_.output) {
      const std::string& folder = query_.output->folder;
      report_.reaches_output = IsS3(folder) || access(folder.c_str(), W_OK) == 0;
    }
    if (batch.piece) report_.lines = TakePiece(*batch.piece, received_, query_.output);
    Grid columns;
    for (size_t i = 0; i < batch.tasks.size(); ++i) {
      Task& task = batch.tasks[i];
      for (const Parcel& parcel : received_) {
        if (parcel.IsFor(batch.reads.at(i))) task.blocks.push_back(parcel.block);
      }
      const uint32_t index = task.index;
      const bool result = task.stage + 1 == stages_;
      Reply& reply = report_.replies.emplace_back(
          answer_({.kind = Request::Kind::kTask, .task = std::move(task)}));
      if (reply.failure) return;
      ++report_.succeeded;
      // A checkpoint's folder is shared, and its blocks stay there.
      if (query_.spec.keep_blocks) continue;
      if (result && !query_.spec.partitioned) {
        for (Block& block : reply.blocks) block.partition = 0;
      }
      if (result) Survey(reply.blocks, columns);
      Keep(reply.blocks, Address(reply.blocks, index, result));
    }
  }

  void Survey(const std::vector<Block>& blocks, Grid& columns) {
    if (!report_.reaches_output || !HasColumns(query_.output->format.value_or(ResultFormat::kJson)))
      return;
    for (const Block& block : blocks) report_.columns += columns.Survey(ReadBlock(block, buffer_));
  }

  void Keep(std::vector<Block>& blocks, std::vector<Parcel> parcels) {
    const bool small = std::ranges::all_of(blocks, &std::string::empty, &Block::file);
    for (size_t i = 0; i < blocks.size(); ++i) {
      Block& block = blocks[i];
      written_.emplace_back(std::move(parcels[i])).block = block;
      if (small) continue;
      block.size = block.length();
      block.bytes.clear();
      block.file = kInSpark;
    }
  }

  void SendParcels() {
    for (Parcel& kept : std::exchange(written_, {})) {
      Parcel parcel = std::move(kept);
      if (!parcel.block.file.empty()) parcel.block.bytes = ReadBlock(parcel.block, buffer_);
      parcel.block.file.clear();
      Send(Encode(parcel));
    }
    Send("");
  }

  const std::function<Reply(Request)>& answer_;
  const std::string folder_ = TemporaryFolder() + "/blocks";
  std::string prepared_;  // `query_`, encoded, if the worker has it ready.
  ClusterQuery query_;
  size_t stages_ = 0;
  BatchReport report_;
  std::vector<Parcel> received_;
  std::vector<Parcel> written_;
  std::string buffer_;
};

}  // namespace

void ServeBatches(const std::function<Reply(Request)>& answer) {
  RemoveIfAbandoned(TemporaryFolder());
  for (BatchServer server(answer);;) server.ServeOne();
}

}  // namespace quern
