#include "files/text_files.h"

#include <gmock/gmock.h>
#include <hwy/targets.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <random>

#include "base/error.h"

namespace quern {
namespace {

namespace fs = std::filesystem;
using Rows = std::vector<std::vector<std::string>>;
using testing::HasSubstr;

class DividedFile : public testing::Test {
 protected:
  ~DividedFile() override { fs::remove(path_); }

  void Write(const std::string& text) { std::ofstream(path_, std::ios::binary) << text; }

  Rows ReadCsv(uint64_t split_bytes) {
    const TextFiles files({FindFile(path_, {})}, {.split_bytes = split_bytes});
    Rows read;
    for (size_t split = 0; split < files.SplitBytes().size(); ++split) {
      files.ReadCsv(split, {.separator = ','}, [&](const TextChunk&, const CsvRows& rows) {
        for (size_t row = 0; row < rows.size(); ++row) {
          read.push_back({std::string(rows.Cell(row, 0)), std::string(rows.Cell(row, 1))});
        }
        return true;
      });
    }
    return read;
  }

  const std::string path_ = fs::temp_directory_path() / fmt::format("quern-text-{}", getpid());
};

std::string Quoted(const std::string& cell) {
  std::string text = "\"";
  for (const char byte : cell) text.append(byte == '"' ? 2 : 1, byte);
  return text + '"';
}

// Cells are made of the characters that matter, so that their insides look like rows. With only
// separators in them, no window tells the inside of a cell from its outside.
TEST_F(DividedFile, GivesTheRowsThatWereWrittenForAnySplitSize) {
  std::mt19937 random(1);
  for (const std::string alphabet : {"ab,\n\"", ",\n", "\"\n", "abcdefgh 5\"", "ab"}) {
    Rows rows;
    std::string text = "\xEF\xBB\xBFx,y\n";
    for (int row = 0; row < 300; ++row) {
      for (const char end : {',', '\n'}) {
        std::string cell = alphabet == ",\n" ? "," : "k";
        for (size_t size = random() % (row % 50 == 0 ? 900 : 9); size > 0; --size) {
          cell += alphabet[random() % alphabet.size()];
        }
        const bool bare = cell.find_first_of(",\n") == std::string::npos && random() % 4 != 0;
        text += (bare ? cell : Quoted(cell)) + end;
        (end == ',' ? rows.emplace_back() : rows.back()).push_back(cell);
      }
    }
    Write(text);
    for (const uint64_t split_bytes : {257, 1000, 1 << 20}) {
      EXPECT_EQ(ReadCsv(split_bytes), rows) << alphabet << ' ' << split_bytes;
    }
    // The scanner's code for processors that have less than this one.
    for (const int64_t best : {HWY_AVX2, HWY_SSE4, HWY_EMU128}) {
      hwy::DisableTargets(best - 1);
      EXPECT_EQ(ReadCsv(4000), rows) << alphabet << ' ' << hwy::TargetName(best);
    }
    hwy::DisableTargets(0);
  }
}

TEST_F(DividedFile, ReadsALongCellOfRowsOrRefusesIt) {
  std::string inner;
  while (inner.size() < TextFiles::kLongestCrossing / 2) inner += "not,a row at all, just text\n";
  Write("x,y\na," + Quoted(inner) + "\nb,c\n");
  EXPECT_TRUE(ReadCsv(1 << 20) == (Rows{{"a", inner}, {"b", "c"}}));

  Write("x,y\na," + Quoted(inner + inner + inner) + "\nb,c\n");
  EXPECT_THAT([&] { ReadCsv(3 << 20); },
              testing::ThrowsMessage<Error>(HasSubstr("line 2: the row is longer than 8")));
}

}  // namespace
}  // namespace quern
