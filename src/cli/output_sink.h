// Where a job's result goes, and in what form: --format and -o.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "cli/flags.h"
#include "cli/output_file.h"
#include "cli/output_folder.h"
#include "formats/result_writer.h"

namespace quern {

class OutputSink {
 public:
  enum class Content : uint8_t {
    kElements,  // Lines of JSON, to be written in the chosen format.
    // Lines to be written as they are, unless wants_elements(). A path with no extension is then a
    // folder.
    kText,
    kReport,  // Text in place of the result, such as the plan. It ignores --format.
  };

  void Declare(Flags& flags, Content content);

  // Whether the flags name a format of elements. A table counts only if --format names it.
  bool wants_elements() const;
  // Whether -o was given.
  bool has_path() const { return path_ != "-"; }
  // These override the flags.
  void set_path(std::string path) { path_ = std::move(path); }
  void set_format(ResultFormat format) { format_ = format; }

  // Fails at once if the place cannot be written. `before_terminal` is called before each write to
  // a terminal.
  void Open(Content content, const std::function<void()>& before_terminal);

  // Whether each partition has a file of its own.
  bool partitioned() const { return folder_.has_value(); }
  void Write(uint32_t partition, std::string lines);
  // Nothing appears at the path before this.
  void Commit();

  // For a result that others write. They do so in the format, or as text if there is none, and
  // below the folder `home`. That is empty if the output is not a file.
  std::optional<ResultFormat> format() const { return chosen_; }
  std::string home() const { return file_ ? file_->home() : folder_.value().home(); }
  // Takes the file, or the parts in order, in place of any Write.
  void Adopt(std::span<const std::string> files);

 private:
  void OpenFolder(bool elements);

  Content declared_ = Content::kElements;
  std::optional<ResultFormat> format_;
  std::optional<ResultFormat> chosen_;
  std::string path_ = "-";
  // One of these two is open.
  std::optional<OutputFile> file_;
  std::optional<OutputFolder> folder_;
  PartSink sink_;
  // One of these two is set, unless the content is text.
  std::unique_ptr<ResultWriter> writer_;
  std::unique_ptr<PartWriter> parts_;
};

}  // namespace quern
