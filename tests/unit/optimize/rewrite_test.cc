// Which rewrites are chosen. The query files and the fuzzer check what the rewritten code does.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "unit/optimize/sample.h"

namespace quern {
namespace {

using testing::HasSubstr;
using testing::Not;

struct Case {
  const char* expected;
  const char* callbacks;
  const char* prelude = "";
};

TEST(Presence, IsReadFromTheValueOfAStoredProperty) {
  const std::initializer_list<Case> cases = {
      {"{properties: {a}}", "@e => 'a' in e.properties"},
      {"{properties: {a}}", "@e => _.has(e.properties, 'a')"},
      {"{properties: {a}}", "@e => Object.prototype.hasOwnProperty.call(e.properties, 'a')"},
      {"{properties: {a, hasOwnProperty}}", "@e => e.properties.hasOwnProperty('a')"},
      {"{properties: *}", "@e => { e.properties.a = undefined; return 'a' in e.properties }"},
      {"{name, properties: *}", "@e => 'a' in (e.name ? e.properties : {a: undefined})"},
  };
  for (const Case& test : cases) {
    EXPECT_EQ(Analyse("fc", Query(test.callbacks)).usage[0].ToString(), test.expected)
        << test.callbacks;
  }
}

TEST(Guard, IsTheLeadingTestsOfColumnsWithFewValues) {
  const std::initializer_list<Case> cases = {
      {"{name}", "@e => e.name == 'a' && e.properties.price * 2 > 10"},
      {"{name}", "@e => e.name != 'a' && e.name != 'b' && /x/.test(e.properties.url)"},
      {"{name, properties: {a}}", "@e => e.name == 'a' && e.properties.a && Math.random() < 0.5"},
      {"{properties: {a}}",
       "@function(e) { var p = e.properties; if (!p.a) return false; return e.time % 2 > 0 }"},
      {"{name}", "@function(e) { if (e.name == 'a') { console.log(e); return true } }"},
      {"none", "@e => e.name == 'a' || e.time > 5"},
      {"none", "@e => e.name != 'a' && e.name != 'b'"},
      {"none", "@e => e.time > 5 && e.name == 'a'"},
      {"none", "@e => n++ && e.name == 'a'", "var n = 0;"},
      {"none", "@function(e) { return is(e) && e.time > 5; function is(e) { return e.name } }"},
  };
  for (const Case& test : cases) {
    const auto guard = Analyse("fc", Query(test.callbacks, test.prelude)).callbacks[0].guard;
    EXPECT_EQ(guard ? guard->input.ToString() : "none", test.expected) << test.callbacks;
  }
}

TEST(Guard, IsNotNeededWhereTheScanDecidesAlone) {
  const CallbackFacts facts =
      Analyse("fc", Query("@e => e.name == 'a' && e.properties.price > 10")).callbacks[0];
  EXPECT_TRUE(facts.only_tests);
  EXPECT_FALSE(facts.guard);
}

TEST(Memo, WrapsCostlyFunctionsOfOneTimeOrString) {
  const std::initializer_list<Case> cases = {
      {"byGrain(86400000", "@e => ({day: new Date(e.time).toISOString().slice(0, 10)})"},
      {"byGrain(3600000", "@e => ({hour: hour(e.time)})",
       "const hour = t => new Date(t).getHours();"},
      {"byGrain(86400000", "@e => { var d = new Date(e.time); return {day: d.toDateString()} }"},
      {"byValue(", "@e => [e.time, e.properties.url.split('/')[1]]"},
      {"byValue(", "@e => [e.time, e.name.match(/(a+)/)[1]]"},
  };
  for (const Case& test : cases) {
    const Analysis analysis = Analyse("m", Query(test.callbacks, test.prelude));
    EXPECT_THAT(analysis.script.value_or(""), HasSubstr(test.expected)) << test.callbacks;
    EXPECT_EQ(analysis.callbacks[0].tabulated_parts, 1) << test.callbacks;
  }
}

TEST(Memo, LeavesWhatIsCheapOrVariesOrFitsATable) {
  for (const char* callback : {
           "@e => new Date(e.time).toISOString().slice(0, 10)",
           "@e => [e.time, Math.floor(e.time / 864e5), e.name.indexOf('a')]",
           "@e => [new Date(e.time).toISOString()]",
           "@e => [e.time, e.name.split(e.properties.separator)[0]]",
           "@e => [e.time, e.name.split('/')]",
           "@e => { try { return [new Date(e.time).toDateString()] } catch (x) { return x } }",
       }) {
    EXPECT_EQ(Analyse("m", Query(callback)).callbacks[0].tabulated_parts, 0) << callback;
  }
}

TEST(Twin, ReadsColumnsAndMakesNoRecords) {
  const std::initializer_list<Case> cases = {
      {"u", "@(s, es) => es.length"},
      {"u", "@(s, es) => { for (var i = 1; i < es.length; i++) s = es[i].time - es[i - 1].time }"},
      {"u", "@(s, es) => { for (i in s) s = s[i]; for (i in es) { e = es[i]; s = e.time } }"},
      {"u",
       "@(s, es) => { let last = null; for (const e of es) { s = last && last.time; last = e } }"},
      {"u", "@(s, es) => { _.each(es, function(e) { var p = e.properties; s = p[params.x] }) }"},
      {"u", "@(s, es) => { es.forEach(({name, properties: {a}}) => { s = name + a }) }"},
      {"u", "@(s, es) => es.filter(is).sort((a, b) => a.time - b.time).map(e => e.time)",
       "function is(e) { return 'a' in e.properties }"},
      {"u", "@(s, es) => count(es, 'a')",
       "const count = (es, n) => es.reduce((t, e) => t + (e.name == n), 0);"},
      {"r", "@(totals, es) => _.pluck(es, 'time').length"},
      {"Ju", "@(s, rs) => { for (const r of rs) if (r.event) s = r.user?.properties.plan }"},
  };
  for (const Case& test : cases) {
    const Analysis analysis = Analyse(test.expected, Query(test.callbacks, test.prelude));
    EXPECT_TRUE(analysis.callbacks[0].has_twin) << analysis.callbacks[0].obstacle << test.callbacks;
    EXPECT_THAT(analysis.script.value_or(""), Not(HasSubstr("handle && "))) << test.callbacks;
  }
}

TEST(Twin, BuildsTheRecordsThatAreKept) {
  const Analysis analysis = Analyse("u", Query("@(s, es) => ({first: es[0], n: es[1].time})"));
  EXPECT_THAT(analysis.script.value_or(""), HasSubstr("read([])"));
}

TEST(Twin, NamesWhatPreventsIt) {
  const std::initializer_list<Case> cases = {
      {"it needs the array of records for `return es` on line 2", "@(s, es) => { return es }"},
      {"it needs the array of records for `es.shift` on line 2", "@(s, es) => es.shift().time"},
      {"its records may be changed, and it changes `es[0].x` on line 2, which outlives the call",
       "@(s, es) => es[0].x = 1"},
      {"a function that it makes may outlive the call", "@(s, es) => ({f: () => es[0].time})"},
      {"it is not a plain function of a state and items", "@(s, [e]) => e.time"},
  };
  for (const Case& test : cases) {
    const CallbackFacts facts = Analyse("u", Query(test.callbacks)).callbacks[0];
    EXPECT_FALSE(facts.has_twin) << test.callbacks;
    EXPECT_EQ(facts.obstacle, test.expected);
  }
}

}  // namespace
}  // namespace quern
