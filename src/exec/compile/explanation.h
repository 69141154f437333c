#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "exec/stage.h"
#include "plan/analysis.h"
#include "plan/plan.h"

namespace quern {

// The text of --explain: each stage, with a line for the path that each callback takes.
class Explanation {
 public:
  Explanation(const Plan& plan, const Analysis& analysis) : plan_(plan), analysis_(analysis) {}

  void StartStage();
  // Adds a step to the stage's label.
  void AddStep(std::string_view name);
  const std::string& label(size_t stage) const { return stages_[stage].label; }

  void AddLine(std::string text);
  // `accessor` is a path or a callback, and `usage` is what it is given.
  void Note(std::string_view role, const Accessor& accessor, std::string_view path,
            const std::optional<Usage>& usage = {});
  // For one that runs in a generated loop, on objects built to `usage`.
  void NoteLoop(std::string_view role, const Accessor& accessor, const Usage& usage);
  // `merging` is set outside groupByUser.
  void NoteReducer(const Reducer& reducer, bool twin, bool merging);

  // Adds to the last line.
  void Remark(const std::string& text) { stages_.back().lines.back().text += "; " + text; }

  std::string Text(const Verdicts& verdicts) const;

 private:
  struct Line {
    std::string text;
    std::optional<uint32_t> probed;  // A callback whose verdict ends the line.
  };
  struct Stage {
    std::string label;
    std::vector<Line> lines;
  };

  std::string Obstacle(uint32_t callback) const;

  const Plan& plan_;
  const Analysis& analysis_;
  std::vector<Stage> stages_;
};

std::string_view SourceName(const Source& source);
std::string_view StepName(const Step& step);
// Of a built-in reducer.
std::string_view ReducerName(Reducer::Kind kind);

}  // namespace quern
