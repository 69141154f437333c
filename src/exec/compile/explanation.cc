#include "exec/compile/explanation.h"

#include <fmt/ranges.h>

#include <array>

#include "base/json.h"

namespace quern {
namespace {

Accessor CallbackAccessor(uint32_t callback) {
  return {.kind = Accessor::Kind::kCallback, .callback = callback};
}

}  // namespace

std::string_view ReducerName(Reducer::Kind kind) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"count", "null", "count", "sum", "avg", "min", "max", "numeric_summary",
       "numeric_percentiles", "numeric_percentiles", "unique", "collect", "any", "min_by", "max_by",
       "top", "applyGroupLimits", "object_merge"});
  return kNames.at(static_cast<size_t>(kind));
}

std::string_view SourceName(const Source& source) {
  static constexpr auto kNames = std::to_array<std::string_view>({"Events", "People", "join"});
  return source.stored() ? kNames.at(static_cast<size_t>(source.kind)) : source.name;
}

std::string_view StepName(const Step& step) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"filter", "map", "flatten", "flatMap", "mapBatch", "limit", "sortAsc", "sortDesc", "reduce",
       "groupBy", "groupByUser", "mapReduce"});
  return step.name.empty() ? kNames.at(static_cast<size_t>(step.kind)) : step.name;
}

void Explanation::StartStage() { stages_.emplace_back(); }

void Explanation::AddStep(std::string_view name) {
  std::string& label = stages_.back().label;
  label.append(label.empty() ? "" : ", ").append(name);
}

void Explanation::AddLine(std::string text) { stages_.back().lines.push_back({std::move(text)}); }

void Explanation::Note(std::string_view role, const Accessor& accessor, std::string_view path,
                       const std::optional<Usage>& usage) {
  std::string text = fmt::format("{}: {}", role, path);
  if (accessor.kind == Accessor::Kind::kPath) {
    if (!accessor.path.empty()) {
      AppendJsonString(fmt::format("{}", fmt::join(accessor.path, ".")), text += ' ');
    }
  } else {
    if (const uint32_t line = plan_.callbacks[accessor.callback].line; line > 0) {
      text += fmt::format(" (line {})", line);
    }
    if (usage && !usage->whole) text += ", reads " + usage->ToString();
    if (const int parts = analysis_.callbacks[accessor.callback].tabulated_parts; parts > 0) {
      text += fmt::format(", with {} tabulated {}", parts, parts == 1 ? "part" : "parts");
    }
  }
  stages_.back().lines.push_back({text});
}

std::string Explanation::Obstacle(uint32_t callback) const {
  const std::string& obstacle = analysis_.callbacks[callback].obstacle;
  return obstacle.empty() ? "" : "; " + obstacle;
}

void Explanation::NoteLoop(std::string_view role, const Accessor& accessor, const Usage& usage) {
  if (accessor.kind == Accessor::Kind::kPath) {
    Note(role, accessor, usage.whole ? "whole" : "projected");
    stages_.back().lines.back().text += "; the elements are JavaScript objects here";
    return;
  }
  const CallbackFacts& facts = analysis_.callbacks[accessor.callback];
  Note(role, accessor, usage.whole ? "whole" : "projected", facts.input);
  if (role == "map") return;  // It has no faster path.
  stages_.back().lines.back().text +=
      facts.pure ? "; its input has many distinct values, or comes from JavaScript"
                 : Obstacle(accessor.callback);
}

void Explanation::NoteReducer(const Reducer& reducer, bool twin, bool merging) {
  std::vector<Line>& lines = stages_.back().lines;
  if (reducer.kind != Reducer::Kind::kCustom) {
    lines.push_back({fmt::format("reducer: native {}", ReducerName(reducer.kind))});
    return;
  }
  const CallbackFacts& facts = analysis_.callbacks[reducer.callback];
  Note("reducer", CallbackAccessor(reducer.callback),
       twin ? "columns" : (facts.input.whole ? "whole" : "projected"), facts.input);
  if (!twin) {
    lines.back().text +=
        facts.has_twin ? "; its items are JavaScript objects here" : Obstacle(reducer.callback);
  }
  if (!merging) return;
  if (facts.reads_previous) {
    lines.back().probed = reducer.callback;
  } else {
    lines.back().text += "; one call for each group, since it never reads its first argument";
  }
}

std::string Explanation::Text(const Verdicts& verdicts) const {
  std::string text;
  for (size_t i = 0; i < stages_.size(); ++i) {
    text += fmt::format("Stage {}: {}\n", i + 1, stages_[i].label);
    for (const Line& line : stages_[i].lines) {
      text += "  " + line.text;
      if (line.probed && verdicts.merges(*line.probed)) {
        text += "; merges as a tree";
      } else if (line.probed && verdicts.refuted(*line.probed)) {
        text += "; one call for each group, since merging partial results changed its result";
      } else if (line.probed) {
        text += "; it gets no items";
      }
      text += '\n';
    }
  }
  return text;
}

}  // namespace quern
