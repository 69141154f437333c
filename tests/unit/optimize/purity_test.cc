#include <gtest/gtest.h>

#include <algorithm>

#include "unit/optimize/sample.h"

namespace quern {
namespace {

struct Case {
  const char* obstacle;  // Of the first of one or two filters.
  const char* callbacks;
  const char* prelude = "";
};

CallbackFacts FactsOf(std::string_view callbacks, std::string_view prelude = "") {
  const std::string steps(std::ranges::count(callbacks, '@'), 'f');
  return Analyse(steps + "c", Query(callbacks, prelude)).callbacks.front();
}

void Check(std::initializer_list<Case> cases) {
  for (const Case& test : cases) {
    const CallbackFacts facts = FactsOf(test.callbacks, test.prelude);
    EXPECT_EQ(facts.obstacle, test.obstacle) << test.prelude << test.callbacks;
    EXPECT_EQ(facts.pure, facts.obstacle.empty()) << test.prelude << test.callbacks;
  }
}

TEST(Purity, AllowsWhatNoCallbackCanChange) {
  Check({
      {"", "@e => names.indexOf(e.name) >= 0", "var names = []; names.push('a');"},
      {"", "@e => _.contains(params.names, e.name) && e.time < Date.now()"},
      {"", "@e => seen.has(e.name) || table[e.name]", "var seen = new Set('a'), table = {a: 1};"},
      {"", "@e => plain.test(e.name) && e.name.replace(all, '')", "var plain = /a/i, all = /a/g;"},
      {"", "@e => { var o = {n: []}; o.n.push(/a/g.test(e.name)); return o.n[0] }"},
      {"", "@e => { for (i = 0; i < 2; i++) { x = e.name; if (x[i]) return x } }"},
      {"", "@e => { d = new Date(e.time); return d.setHours(1) }, @e => { d = new Date() }"},
      {"", "@e => e.properties.a > 1, @e => quern.mystery(e)"},
  });
}

TEST(Purity, NamesWhatSpoilsIt) {
  Check({
      {"calls `Math.random()` on line 2", "@e => Math.random() < 0.5"},
      {"calls `console.log(1)` on line 1", "@e => log()", "function log() { console.log(1) }"},
      {"changes `n` on line 2, which outlives the call", "@e => n++", "var n = 0;"},
      {"changes `e.x` on line 2, which outlives the call", "@e => e.x = 1"},
      {"changes `x` on line 2, which outlives the call", "@e => { if (e.name) x = 1; return x }"},
      {"changes `all.test(e.name)` on line 2, which outlives the call", "@e => all.test(e.name)",
       "var all = /a/g;"},
      {"reads `n` on line 2, which a callback can change", "@e => n, @e => n = 1", "var n = 0;"},
      {"reads `t.a` on line 2, which a callback can change", "@e => t.a, @e => u.a = 1",
       "var t = {}, u = t;"},
      {"reads `n` on line 2, which a callback can change", "@e => n, @function() { this.n = 1 }",
       "var n = 0;"},
      {"uses `t.a` on line 2, which may have effects", "@e => t.a", "var t = {get a() {}};"},
      {"uses `t + 1` on line 2, which may have effects", "@e => t + 1", "var t = {valueOf() {}};"},
      {"uses `e.name.shout()` on line 2, which may have effects", "@e => e.name.shout()"},
      {"uses `/(a)/.test(e.name)` on line 2, which may have effects",
       "@e => /(a)/.test(e.name), @e => RegExp.$1"},
      {"the script has `eval('1')` on line 1", "@e => 1", "eval('1');"},
  });
}

TEST(Purity, TellsWhetherTheArgumentChanges) {
  EXPECT_TRUE(FactsOf("@e => console.log(e)").read_only);
  EXPECT_TRUE(FactsOf("@e => quern.mystery(e.name)").read_only);
  EXPECT_TRUE(FactsOf("@e => e.name, @e => e.x = 1").read_only);
  EXPECT_FALSE(FactsOf("@e => delete e.properties.a").read_only);
  EXPECT_FALSE(FactsOf("@e => e.properties[params.x].sort()").read_only);
  EXPECT_FALSE(FactsOf("@e => _.clone(e).properties.a = 1").read_only);
  EXPECT_FALSE(FactsOf("@e => quern.mystery(e.properties)").read_only);
}

TEST(Purity, TellsCostlyFromCheap) {
  EXPECT_FALSE(FactsOf("@e => e.name == 'a' && Math.abs(e.properties.b) > 1").costly);
  EXPECT_TRUE(FactsOf("@e => /a/.test(e.name)").costly);
  EXPECT_TRUE(FactsOf("@e => new Date(e.time).getDay()").costly);
}

TEST(ReadsPrevious, IsTheSameAtEveryLevel) {
  const std::initializer_list<std::pair<bool, const char*>> cases = {
      {false, "@(previous, items) => items.length"},
      {false, "@function() { return 1 }"},
      {false, "@(n, items) => { n = 0; for (const e of items) n++; return n }"},
      {false, "@(previous, items) => items.map(previous => previous)"},
      {true, "@(n, items) => { n = n || 0; return n }"},
      {true, "@(n, items) => { if (items[0]) n = 0; return n }"},
      {true, "@function(previous, items) { return (() => arguments[0])() }"},
      {true, "@(...all) => 1"},
      {true, "@([first], items) => 1"},
      {true, "@(previous, items) => eval('previous')"},
  };
  for (const auto& [expected, callback] : cases) {
    for (const OptimizeLevel level : {OptimizeLevel::kNone, OptimizeLevel::kFull}) {
      EXPECT_EQ(Analyse("r", Query(callback), level).callbacks[0].reads_previous, expected)
          << callback;
    }
  }
}

TEST(Limits, DeepSourceGetsTheCautiousDefaults) {
  const std::string deep = std::string(5000, '[') + std::string(5000, ']');
  const Analysis analysis = Analyse("fc", Query("@e => e.name", "var deep = " + deep));
  EXPECT_TRUE(analysis.usage[0].whole);
  EXPECT_EQ(analysis.callbacks[0].obstacle, "the script nests too deeply or has rare syntax");
}

TEST(Limits, CallbacksBesideABundleAreStillAnalysed) {
  std::string bundle = "var DAY = 24 * 36e5; function day(t) { return Math.floor(t / DAY) }";
  for (int i = 0; i < 300; ++i) bundle += "this.lib = (function(a) { return a })(this.lib);";
  const Analysis analysis = Analyse("fg", Query("@e => lib.is(e.name), @e => day(e.time)", bundle));
  EXPECT_EQ(analysis.usage[0].ToString(), "{name, time/86400000}");
  EXPECT_FALSE(analysis.callbacks[0].pure);
  EXPECT_TRUE(analysis.callbacks[1].pure);
}

}  // namespace
}  // namespace quern
