// Of each week's first-time buyers, how many come back in each of the weeks after.

function main() {
  return Events().retention({
    born: "Purchase",
    unit: "week",
    periods: 6,
    mode: "on",
    cohort: "first",
  });
}
