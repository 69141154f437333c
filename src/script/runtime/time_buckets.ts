// mixpanel's time constants.

import { DAY } from "./dates";
import { defineLazily } from "./native";

function periodStarts(months: number): number[] {
  const starts = [];
  for (let month = 0; month < (2101 - 1970) * 12; month += months) {
    starts.push(Date.UTC(1970, month));
  }
  return starts;
}

export function addTimeBuckets(mixpanel: object): void {
  Object.assign(mixpanel, {
    hourly_time_buckets: { bucket_size: DAY / 24 },
    daily_time_buckets: { bucket_size: DAY },
    // 1970 began on a Thursday, four days before a Monday.
    weekly_time_buckets: { bucket_size: 7 * DAY, offset: 4 * DAY },
  });
  defineLazily(mixpanel, "monthly_time_buckets", () => periodStarts(1));
  defineLazily(mixpanel, "quarterly_time_buckets", () => periodStarts(3));
  defineLazily(mixpanel, "annual_time_buckets", () => periodStarts(12));
}
