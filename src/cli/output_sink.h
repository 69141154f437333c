// Where a job's result goes, and in what form: --format and -o.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "cli/flags.h"
#include "cli/output_file.h"
#include "formats/result_writer.h"

namespace quern {

class OutputSink {
 public:
  enum class Content : uint8_t {
    kElements,  // Lines of JSON, to be written in the chosen format.
    kText,      // Lines to be written as they are.
  };

  // Text has no --format.
  void Declare(Flags& flags, Content content);
  // Fails at once if the place cannot be written. `before_terminal` is called before each write to
  // a terminal.
  void Open(Content content, std::function<void()> before_terminal);

  // Whether each partition has a file of its own.
  bool partitioned() const { return false; }
  void Write(uint32_t partition, std::string lines);
  // Nothing appears at the path before this.
  void Commit();

 private:
  std::optional<ResultFormat> format_;
  std::string path_ = "-";
  std::optional<OutputFile> file_;
  ByteSink sink_;
  std::unique_ptr<ResultWriter> writer_;
};

}  // namespace quern
