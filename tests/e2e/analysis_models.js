// docs/analyses.md as plain reducers over one user's events. They favour clarity over speed.
// Durations are milliseconds, and values are property names.

export const DAY = 86_400_000;

const date = (time) => new Date(time).toISOString().slice(0, 10);
const list = (value) => [value ?? []].flat();
const same = (a, b, names) =>
  list(names).every((name) => (a.properties[name] ?? null) === (b.properties[name] ?? null));

function matches(event, step) {
  if (step === undefined) return true;
  if (Array.isArray(step)) return step.some((one) => matches(event, one));
  if (typeof step === "function") return step(event);
  return event.name === (step.event ?? step);
}

/** The session number of each event. */
function sessionNumbers(events, { gap = 1_800_000, splitAtMidnight = true }) {
  let number = 0;
  return events.map(({ time }, i) => {
    const last = events[i - 1]?.time ?? time;
    return time - last > gap || (splitAtMidnight && date(time) !== date(last)) ? ++number : number;
  });
}

/** The steps that may stand at a position of the funnel. */
function stepsAt(position, { steps, order, anchored = [] }) {
  const fixed = (i) => order !== "any" || anchored.includes(i + 1);
  const all = [...steps.keys()];
  const between = (i) => all.slice(Math.min(i, position), Math.max(i, position) + 1);
  return all.filter((i) => i === position || !between(i).some(fixed));
}

/** The indexes of the events that an attempt takes, and of the first that may start another. */
function attempt(events, entry, floor, inWindow, options) {
  const { steps, grace = 2000, order, hold, exclude } = options;
  const taken = [];
  const done = [];
  const held = (i) => same(events[i], events[entry], hold);
  const stepOf = (i) =>
    stepsAt(taken.length, options).find(
      (step) => !done.includes(step) && held(i) && matches(events[i], steps[step]),
    );
  const excludes = (i) =>
    list(exclude).some((rule) => {
      const [from, to] = rule.between ?? [1, steps.length];
      return from <= taken.length && taken.length < to && held(i) && matches(events[i], rule);
    });
  for (let next = entry; stepOf(next) !== undefined; ) {
    done.push(stepOf(next));
    taken.push(next);
    const after = Math.max(...taken) + 1;
    if (taken.length === steps.length) return { taken, resume: after };
    const last = next;
    const follows = (i) =>
      i >= floor && (i > last || (grace > 0 && events[last].time - events[i].time <= grace));
    if (order === "strict") {
      const before = Math.min(...taken) - 1;
      next = follows(before) && stepOf(before) !== undefined ? before : after;
    } else {
      next = events.findIndex(
        (_, i) => follows(i) && !taken.includes(i) && (stepOf(i) !== undefined || excludes(i)),
      );
    }
    if (!events[next] || !inWindow(next)) {
      const late = events.findIndex((_, i) => !inWindow(i));
      return { taken, resume: late < 0 ? events.length : late };
    }
    if (stepOf(next) === undefined) return { taken, resume: Math.max(next, after) };
  }
}

export function funnel(events, options) {
  const { steps, entry, count, trend, breakdown, attribution = "first" } = options;
  const window = options.window ?? (count === "sessions" ? { sessions: 1 } : 7 * DAY);
  const session = sessionNumbers(events, options);
  const rounds = new Map();
  events.forEach((event, i) => {
    if (!stepsAt(0, options).some((step) => matches(event, steps[step]))) return;
    const name = `${trend && date(event.time)} ${count === "sessions" && session[i]}`;
    if (!rounds.has(name)) rounds.set(name, { counted: new Map(), resume: 0, floor: 0 });
    const round = rounds.get(name);
    if (i < round.resume) return;
    const inWindow = (other) =>
      window.sessions
        ? session[other] < session[i] + window.sessions
        : events[other].time <= event.time + window;
    const { taken, resume } = attempt(events, i, round.floor, inWindow, options);
    let values = taken.map((at) => events[at].properties[breakdown]);
    if (attribution === "last") values.reverse();
    if (typeof attribution === "number") values = [values[attribution - 1]];
    const segment = values.find((value) => value !== undefined && value !== null) ?? null;
    const slot = count === "totals" ? i : segment;
    const old = round.counted.get(slot)?.taken;
    if (entry === "best") {
      const better =
        !old || taken.length > old.length || (taken.length === old.length && i < old[1]);
      if (better) round.counted.set(slot, { segment, taken });
    } else if (!old) {
      round.counted.set(slot, { segment, taken });
      Object.assign(round, { resume, floor: Math.max(...taken) + 1 });
    }
  });
  const attempts = [...rounds.values()].flatMap((round) => [...round.counted.values()]);
  return attempts.flatMap(({ segment, taken }) => {
    const times = taken.map((_, k) => events[Math.max(...taken.slice(0, k + 1))].time);
    return times.map((time, k) => ({
      ...(breakdown && { segment }),
      ...(trend && { day: date(times[0]) }),
      step: k + 1,
      time,
      time_to_convert: k > 0 ? time - times[0] : null,
      step_time: k > 0 ? time - times[k - 1] : null,
      dropped: k + 1 === taken.length && k + 1 < steps.length,
    }));
  });
}

export function retention(events, options) {
  const { born, returned, unit = "day", periods = 12, align, mode, cohort, breakdown } = options;
  const firstWeekday = options.weekStart === "sunday" ? 0 : 1;
  const length = { day: 1, week: 7, month: 30 }[unit] * DAY;
  const startOf = (time) => {
    const day = new Date(date(time));
    if (unit === "month") day.setUTCDate(1);
    while (unit === "week" && day.getUTCDay() !== firstWeekday) day.setTime(day - DAY);
    return day;
  };
  const births = new Map();
  for (const event of events.filter((one) => matches(one, born))) {
    const name = date(startOf(event.time));
    if (!births.has(name) && (cohort !== "first" || births.size === 0)) births.set(name, event);
  }
  return [...births].flatMap(([name, birth]) => {
    const returns = events
      .slice(events.indexOf(birth) + 1)
      .filter((event) => matches(event, returned))
      .map(({ time }) =>
        align === "calendar"
          ? Math.round((startOf(time) - startOf(birth.time)) / length)
          : Math.floor((time - birth.time) / length),
      );
    const retained = [...Array(periods + 1).keys()].filter((period) =>
      returns.some((other) => (mode === "on" ? other === period : other >= period)),
    );
    const segment = breakdown && { segment: birth.properties[breakdown] ?? null };
    return [null, ...retained].map((period) => ({ ...segment, cohort: name, period }));
  });
}

export function sessions(all, options) {
  const { startEvent, endEvent, same: by, exclude, properties } = options;
  const events = all.filter(
    (event) => !matches(event, list(exclude)) && (!by || (event.properties[by] ?? null) !== null),
  );
  const gap = options.gap ?? (startEvent || endEvent || by ? Infinity : undefined);
  const numbers = sessionNumbers(events, { ...options, gap });
  const found = [];
  let open = null;
  events.forEach((event, i) => {
    if (open && (numbers[i] !== numbers[i - 1] || !same(event, open[0], by))) open = null;
    if (!open && matches(event, startEvent)) found.push((open = []));
    open?.push(event);
    if (endEvent && matches(event, endEvent)) open = null;
  });
  const firstValue = (session, name) =>
    session.map((event) => event.properties[name] ?? null).find((value) => value !== null) ?? null;
  return found.map((session) => ({
    start: session[0].time,
    end: session.at(-1).time,
    events: session.length,
    duration: session.at(-1).time - session[0].time,
    first_event: session[0].name,
    last_event: session.at(-1).name,
    ...(properties && {
      properties: Object.fromEntries(properties.map((name) => [name, firstValue(session, name)])),
    }),
  }));
}

/** The path from events[at], and the index of its latest event. */
function pathFrom(events, at, options) {
  const { steps = 3, collapse, direction, to, hide, hold, split = {} } = options;
  const window = options.window ?? (to ? 30 * DAY : Infinity);
  const label = ({ name, properties }) => {
    const value = properties[split[name]] ?? null;
    return value === null ? name : `${name}: ${value}`;
  };
  const anchor = events[at];
  let others = direction === "before" ? events.slice(0, at).reverse() : events.slice(at + 1);
  others = others.filter((e) => same(e, anchor, hold) && Math.abs(e.time - anchor.time) <= window);
  const target = to && others.find((event) => matches(event, to));
  if (to && !target) return { last: at };
  if (to) others = others.slice(0, others.indexOf(target));
  const path = [label(anchor)];
  let last = anchor;
  for (const event of others.filter((one) => !matches(one, list(hide)))) {
    if (path.length <= steps) last = event;
    if (!collapse || label(event) !== path.at(-1)) path.push(label(event));
  }
  const shown = path.slice(0, steps + 1);
  if (direction === "before") return { path: shown.reverse(), last: at };
  if (to) shown.push(...(path.length > shown.length ? ["$more"] : []), label(target));
  return { path: shown, last: events.indexOf(target ?? last) };
}

export function flows(all, options) {
  const { anchor, count } = options;
  const numbers = sessionNumbers(all, options);
  const parts = Object.groupBy(all, (_, i) => (count === "sessions" ? numbers[i] : 0));
  return Object.values(parts).flatMap((events) => {
    const rows = [];
    for (let at; (at = events.findIndex((event) => matches(event, anchor))) >= 0; ) {
      const { path, last } = pathFrom(events, at, options);
      if (path) rows.push({ path });
      events = count === "totals" ? events.slice(last + 1) : [];
    }
    return rows;
  });
}
