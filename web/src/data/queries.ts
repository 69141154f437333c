// The scripts behind the data page. A name from the store enters one only as a string literal.

import type { Query } from "../query/draft";

const literal = JSON.stringify;

export function eventByDay(event: string): Query {
  const script = `function main() {
  const day = mixpanel.numeric_bucket("time", mixpanel.daily_time_buckets);
  return Events({ event_selectors: [{ event: ${literal(event)} }] })
    .groupBy([day], mixpanel.reducer.count());
}
`;
  return { name: `${event} by day`, script };
}

export function topValues(source: "Events" | "People", property: string, nested: boolean): Query {
  const value = `record.properties[${literal(property)}]`;
  const script = `function main() {
  return ${source}()
    .filter((record) => ${value} !== undefined)
    .groupBy([(record) => ${nested ? `JSON.stringify(${value})` : value}], mixpanel.reducer.count())
    .reduce(mixpanel.reducer.top(20))
    .flatten();
}
`;
  return { name: `Top values of ${property}`, script };
}
