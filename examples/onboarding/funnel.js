// Users who reach each of three steps within five minutes, under three rules for entering.

const STEPS = [
  "onboarding_welcome_screen",
  "onboarding__chooseLoginType",
  "onboarding_privacy_policyAccepted",
];
const WINDOW = 5 * 60 * 1000;

// How many steps an attempt completes when it starts at events[entry].
function depthFrom(events, entry) {
  const deadline = events[entry].time + WINDOW;
  let depth = 1;
  for (let i = entry + 1; i < events.length && events[i].time <= deadline; i++) {
    if (events[i].name === STEPS[depth]) depth++;
  }
  return depth;
}

function depths(state, events) {
  const done = STEPS.map(() => false);
  let first = 0;
  let best = 0;
  for (let i = 0; i < events.length; i++) {
    const step = STEPS.indexOf(events[i].name);
    done[step] = true;
    if (step === 0) {
      const depth = depthFrom(events, i);
      first ||= depth;
      best = Math.max(best, depth);
    }
  }
  return [
    { mode: "first_entry", depth: first },
    { mode: "best_entry", depth: best },
    { mode: "unordered_no_window", depth: [...done, false].indexOf(false) },
  ];
}

function main() {
  const reached = STEPS.map((name, step) => mixpanel.reducer.sum((row) => +(row.depth > step)));
  return Events({ event_selectors: STEPS.map((event) => ({ event })) })
    .groupByUser(depths)
    .map((user) => user.value)
    .flatten()
    .groupBy(["mode"], reached)
    .map(({ key: [mode], value: [step1, step2, step3] }) => ({ mode, step1, step2, step3 }));
}
