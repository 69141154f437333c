#include "optimize/interpreter.h"

#include <utility>

#include "optimize/library.h"

namespace quern::optimize {
namespace {

using Class = Object::Class;
using Phase = Activity::Phase;

// Of nodes within calls. It keeps the native stack under a megabyte.
constexpr int kDeepest = 700;

}  // namespace

Interpreter::Visit::Visit(Interpreter& interpreter, Frame& frame, const Node* node)
    : interpreter_(interpreter), frame_(interpreter.frame_), place_(interpreter.heap_.place()) {
  interpreter.heap_.Charge(1);
  if (interpreter.depth_ == kDeepest) throw GiveUp();
  ++interpreter.depth_;
  interpreter.frame_ = &frame;
  interpreter.heap_.place() = {.activity = frame.activity, .node = node};
}

Interpreter::Visit::~Visit() {
  --interpreter_.depth_;
  interpreter_.frame_ = frame_;
  interpreter_.heap_.place() = place_;
}

Interpreter::Interpreter(const Script& script, Options options)
    : script_(script),
      heap_(options.budget, options.trusts_builtins),
      top_level_(Begin({.phase = Phase::kTopLevel})),
      main_(Begin({.phase = Phase::kMain})),
      escaped_(Begin({.phase = Phase::kEscaped})),
      program_(options.follows_set_up ? &NewFrame(&script.program(), nullptr, top_level_.activity)
                                      : nullptr),
      frame_(&NewFrame(nullptr, nullptr, &heap_.engine())),
      library_(std::make_unique<Library>(*this, *top_level_.activity)),
      environment_(script, heap_, program_,
                   {.predefined = [this](std::string_view name) { return library_->Global(name); },
                    .constant = [this](const Node& node) { return DefineUnanalysed(node); }}) {}

Interpreter::~Interpreter() = default;

Frame& Interpreter::NewFrame(const Node* function, Frame* outer, Activity* activity) {
  Frame& frame =
      frames_.emplace_back(Frame{.function = function, .outer = outer, .activity = activity});
  if (function != nullptr) {
    heap_.Charge(function->variable_count);
    frame.cells.resize(function->variable_count);
  }
  return frame;
}

Frame& Interpreter::Begin(Activity activity) {
  return NewFrame(nullptr, nullptr, &activities_.emplace_back(std::move(activity)));
}

Frame& Interpreter::BeginInside(const Frame& like) {
  Frame& frame = NewFrame(like.function, like.outer, &activities_.emplace_back());
  frame.self = Values::Of(kUnknown);
  return frame;
}

void Interpreter::RunSetUp() {
  if (program_ != nullptr) {
    Within(*program_, &script_.program(), [this] {
      program_->self = Values::Of(environment_.global());
      ExecuteBlock(script_.program());
      return Values();
    });
    Within(main_, &script_.program(), [this] {
      const Variable* main = script_.scopes().Find("main", *script_.program().children.front());
      // Only code that holds the global object can define `main` without naming a variable.
      const Values callee = main == nullptr ? Get(program_->self, Key::Named("main"))
                                            : program_->cells[main->index].values;
      return Call(callee, {.self = NoReceiver()});
    });
  }
  Within(escaped_, &script_.program(), [this] {
    environment_.EscapeExposed();
    const Values unknown = Values::Of(kUnknown);
    // More may escape meanwhile.
    for (size_t done = 0; done < heap_.escaped_closures().size();) {
      Object& closure = *heap_.escaped_closures()[done++];
      heap_.Escape(CallClosure(closure, {.self = unknown, .arguments = {.spread = unknown}}));
    }
    return Values();
  });
}

Values Interpreter::ClosuresOf(const Node& function) {
  return program_ == nullptr ? DefineUnanalysed(function) : closures_of_[&function];
}

Values Interpreter::DefineUnanalysed(const Node& definition) {
  const Visit visit(*this, top_level_, &definition);
  return definition.IsFunction() ? MakeClosure(definition) : Evaluate(definition);
}

Values Interpreter::Within(Frame& frame, const Node* node, const std::function<Values()>& work) {
  const Visit visit(*this, frame, node);
  return work();
}

void Interpreter::Substitute(std::span<const Node* const> nodes, Values values) {
  substituted_.assign(nodes.begin(), nodes.end());
  substitute_ = std::move(values);
}

Object& Interpreter::Allocate(Class type, int part) {
  constexpr int kClasses = static_cast<int>(Class::kRecipe) + 1;
  Object*& object =
      frame_->objects[{heap_.place().node, (part * kClasses) + static_cast<int>(type)}];
  if (object == nullptr) object = &heap_.Make(type);
  return *object;
}

Values Interpreter::ArrayOf(const Values& items, int part) {
  Object& array = Allocate(Class::kArray, part);
  heap_.Fill(array, items);
  return Values::Of(array);
}

Values Interpreter::NoReceiver() {
  return Values::Of(environment_.global()) | Values::Of(kUndefined);
}

Values Interpreter::Get(const Values& from, const Key& key) {
  const bool wants_prototype = key.names.size() == 1 && key.names.front() == "prototype";
  const auto is_special = [&](const Object* object) {
    return object->is(Class::kGlobal) || object->is(Class::kBuiltin) ||
           (wants_prototype && HasKnownPrototype(*object));
  };
  if (key.computed() || std::ranges::none_of(from.objects, is_special))
    return heap_.Load(from, key);
  Values result;
  Values ordinary = from;
  std::erase_if(ordinary.objects, is_special);
  for (Object* object : from.objects) {
    for (const std::string& name : key.names) {
      if (object->is(Class::kBuiltin)) {
        result.Add(library_->Member(*object, name));
      } else if (wants_prototype && HasKnownPrototype(*object)) {
        result.Add(PrototypesOf(*object));
      } else if (object->is(Class::kGlobal) && !environment_.ReadGlobal(name, result)) {
        result.Add(heap_.Load(Values::Of(*object), Key::Named(name)));
      }
    }
  }
  return result | heap_.Load(ordinary, key);
}

void Interpreter::Set(const Values& into, const Key& key, const Values& values) {
  Values ordinary = into;
  if (key.names.size() == 1 && !key.computed() &&
      std::ranges::count(into.objects, &environment_.global()) != 0 &&
      environment_.WriteGlobal(key.names.front(), values)) {
    std::erase(ordinary.objects, &environment_.global());
  }
  heap_.Store(ordinary, key, values);
}

Values Interpreter::Iterate(const Values& iterable) {
  heap_.activity().Spend(Cost::kModerate);
  if (!heap_.trusts_builtins()) return heap_.RunUnknown(iterable);
  return library_->ItemsOf(iterable);
}

}  // namespace quern::optimize
