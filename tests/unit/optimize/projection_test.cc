#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "unit/optimize/sample.h"

namespace quern {
namespace {

struct Case {
  const char* usage;  // Of the source's records.
  const char* steps;
  const char* callbacks;
  const char* prelude = "";
};

void Check(std::initializer_list<Case> cases, OptimizeLevel level = OptimizeLevel::kFull) {
  for (const Case& test : cases) {
    const Analysis analysis = Analyse(test.steps, Query(test.callbacks, test.prelude), level);
    EXPECT_EQ(analysis.usage.front().ToString(), test.usage) << test.prelude << test.callbacks;
  }
}

TEST(Projection, FollowsAliasesAndPatterns) {
  Check({
      {"{name}", "fc", "@e => e.name == 'a'"},
      {"{properties: {a b}}", "fc", "@e => e['properties']['a\\u0020b']"},
      {"{properties: {a}}", "fc", "@function(e) { var p = e.properties, q = p; return q.a }"},
      {"{name, properties: {a}}", "fc", "@({name, properties: {a = 1}}) => name && a"},
      {"{event: {name}, user}", "Jfc", "@r => r.user && r.event?.name"},
      {"{properties: {a, b}}", "fc", "@e => e.properties[e.properties.a ? 'a' : 'b']"},
      {"*", "fc", "@({name, ...rest}) => name"},
  });
}

TEST(Projection, FollowsHelpersAndConstants) {
  Check({
      {"{name}", "fc", "@e => is(e, 'a')", "function is(x, n) { return x.name === n }"},
      {"{name}", "fc", "@e => lib.is(e)", "var lib = {is(x) { return x.name }};"},
      {"{properties: {ab}}", "fc", "@e => e.properties[K]", "var A = 'a', K = A + 'b';"},
      {"{properties: {a, b}}", "fc", "prop('a'), prop('b')",
       "function prop(n) { return @e => e.properties[n] }"},
      {"{name}", "fc", "not(e => e.name)", "const not = f => @e => !f(e);"},
      {"{name}", "fc", "@e => lib.is(e)",
       "(function(root, make) { if (typeof define == 'function') define(make);"
       " else root.lib = make() })(this, function() { return {is: e => e.name} });"},
      {"{name}", "fc", "@e => table[0](e)", "var table = [e => e.name];"},
      {"{name}", "fc", "@e => new Box(e).read()",
       "function Box(e) { this.e = e } Box.prototype.read = function() { return this.e.name };"},
      {"{properties: {[?]}}", "fc", "@e => e.properties[params.name]"},
      {"{properties: {a, undefined}}", "fc", "@e => e.properties[K]", "if (params.x) var K = 'a';"},
      {"{name, time}", "fc", "@e => f(e)", "var f = e => e.name; f = e => e.time;"},
  });
}

TEST(Projection, FollowsItemsThroughLoops) {
  Check({
      {"{time}", "uc", "@(s, es) => { for (var i = 0; i < es.length; i++) s = es[i].time }"},
      {"{time}", "u", "@(s, es) => { for (var i in es) s = es[i].time; return s }"},
      {"{name}", "u", "@(s, es) => { for (const e of es) s = e.name; return s }"},
      {"{name}", "u", "@(s, es) => { _.each(es, function(e) { s = e.name }); return s }"},
      {"{name, time}", "u",
       "@(s, es) => es.slice().sort((a, b) => a.time - b.time).concat(es).map(e => e.name)"},
      {"{name, time}", "u", "@(s, es) => _.pluck(_.where(es, {name: 'a'}), 'time')"},
      {"{name}", "u", "@(s, es) => _.chain(es).groupBy('name').mapObject(g => g.length).value()"},
      {"{name, time}", "u",
       "@(s, es) => [...new Map(es.map(e => [e.name, e])).values()].map(e => e.time)"},
      {"{}", "u", "@(s, es) => es.length"},
      {"*", "u", "@(s, es) => es.filter(e => e.name)"},
      {"*", "u", "@(s, es) => es.mystery()"},
  });
}

TEST(Projection, FlowsBackThroughThePlan) {
  Check({
      {"*", "f", "@e => e.name"},
      {"{name, time, x}", "mm", "@e => { e.x = e.time; return e }, @e => e.x + e.name"},
      {"{name, time}", "sm", "@e => e.time, @e => e.name"},
      {"{name}", "am", "@r => r.value.name"},
      {"{name, time}", "bm", "@e => e.time, @r => r.value.name"},
      {"{name}", "um", "@(s, es) => ({last: es[0]}), @r => r.value.last.name"},
      {"{name}", "ulm", "@(s, es) => es, @r => r.value.map(e => e.name)"},
      {"{time}", "mlm", "@e => [e, e], @e => e.time"},
  });
  const auto rows = [](const char* callback) {
    return Analyse("am", Query(callback)).usage[1].ToString();
  };
  EXPECT_EQ(rows("@r => r.key.slice(1)"), "{key: {1...}}");
  EXPECT_EQ(rows("@({key: [, b]}) => !b"), "{key: {0, 1}}");
}

TEST(Projection, IsWholeForWhatSeesEveryMember) {
  Check({
      {"{properties: *}", "fc", "@e => Object.keys(e.properties).length"},
      {"{properties: *}", "fc", "@e => { for (var k in e.properties) return true }"},
      {"{properties: *}", "fc", "@e => e.properties.constructor"},
      {"{properties: *}", "fc", "@e => ({...e.properties}).a"},
      {"*", "fc", "@e => 'name' in e"},
      {"*", "fc", "@e => JSON.stringify([e])"},
      {"*", "fc", "@e => console.log({e})"},
      {"*", "fc", "@e => e[params.field]"},
      {"*", "fc", "@function() { return arguments[0].name }"},
      {"*", "fc", "@e => { throw e }"},
      {"*", "fc", "@e => new Box(e)", "class Box {}"},
      {"*", "fc", "@e => new Box(e) + ''",
       "function Box(e) { this.e = e } Box.prototype.toString = function() { return this.e.name "
       "};"},
      {"*", "fc", "@e => { box.item = e }", "var box = {set item(e) {}};"},
      {"*", "fc", "@e => eval('e.name')"},
      {"*", "fc", "@e => e.day", "Object.defineProperty(Object.prototype, 'day', {get() {}});"},
  });
}

TEST(Projection, DoesNotRelyOnReplacedBuiltIns) {
  Check({{"*", "u", "@(s, es) => es.map(e => e.name)"},
         {"{name}", "u", "@(s, es) => es[0].name.toLowerCase()"}},
        OptimizeLevel::kDistrustBuiltins);
}

TEST(Projection, ListsTheStringsForComputedNames) {
  EXPECT_THAT(Analyse("fc", Query("@e => e.properties[params.x || 'plan']")).strings,
              testing::Contains("plan"));
}

TEST(Grain, IsFoundInDatesAndArithmetic) {
  const char* day = "{time/86400000}";
  const char* hour = "{time/3600000}";
  Check({
      {day, "g", "@e => new Date(e.time).toISOString().slice(0, 10)"},
      {day, "g", "@e => (new Date(e.time)).toISOString().substr(0, 7)"},
      {day, "g", "@e => new Date(e.time).toJSON().split('T')[0]"},
      {day, "g", "@e => new Date(e.time).toISOString().slice(0, -14)"},
      {hour, "g", "@e => new Date(e.time).toISOString().substring(0, 13)"},
      {hour, "g", "@e => { var d = new Date(e.time); return [d.getDay(), d.getUTCHours()] }"},
      {hour, "g", "@e => new Date(e.time - 7 * 3600 * 1000).getDate()"},
      {day, "g", "@e => Math.floor(e.time / DAY) * DAY", "var HOUR = 36e5, DAY = 24 * HOUR;"},
      {day, "g", "@e => Math.floor(e.time / 1000 / 60 / 60 / 24)"},
      {day, "Rg", "@e => e.time - e.time % 864e5"},
      {day, "g", "@e => new Date(e.time).setHours(0, 0, 0, 0)"},
      {day, "g", "@e => week(e.time)",
       "function week(t) { var d = new Date(t); d.setDate(d.getDate() - d.getDay());"
       " d.setHours(0, 0, 0, 0); return d.getTime() }"},
  });
}

TEST(Grain, IsLostWhenLowDigitsCanShow) {
  Check({
      {"{time}", "g", "@e => e.time - e.time % 864e5"},
      {"{time}", "g", "@e => Math.round(e.time / 864e5)"},
      {"{time}", "g", "@e => new Date(e.time).toISOString().slice(11)"},
      {"{time}", "g", "@e => e.time ? new Date(e.time).getDay() : 0"},
      {"{time}", "g", "@e => { var d = new Date(e.time); d.setHours(0); return +d }"},
      {"{time}", "g",
       "@e => { var d = new Date(e.time); if (params.a) d.setHours(0, 0, 0, 0); return +d }"},
      {"{time}", "g", "@e => new Date(e.time).getWeek()", "Date.prototype.getWeek = () => 1;"},
      {"{time}", "g", "@e => new Date(e.time).toLocaleDateString('en', params.options)"},
  });
}

}  // namespace
}  // namespace quern
