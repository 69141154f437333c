// What an optimised script calls in place of a Date that it only asks for its parts. Each takes the
// Date's time, and the clock is always UTC. To make a Date costs more than all of these together.

export const DAY = 86_400_000;
// The year 10000. Outside 0 to this, a real Date gives the answer.
const LIMIT = 253_402_300_800_000;
const ZERO = 48;

const RealDate = Date;
const { floor } = Math;
const { fromCharCode } = String;

const usual = (time: number): boolean => time >= 0 && time < LIMIT;
const daysOf = (time: number): number => floor(time / DAY) | 0;
const clockOf = (time: number): number => (time - daysOf(time) * DAY) | 0;

/** The year × 512 + the month × 32 + the day. Its years start in March, after any leap day. */
function calendar(time: number): number {
  const days = daysOf(time) + 719_468;
  const century = ((4 * days + 3) / 146_097) | 0;
  const ofCentury = days - ((146_097 * century) >> 2);
  const year = ((4 * ofCentury + 3) / 1461) | 0;
  const ofYear = ofCentury - ((1461 * year) >> 2);
  const month = ((5 * ofYear + 2) / 153) | 0;
  const day = ofYear - (((153 * month + 2) / 5) | 0) + 1;
  const whole = 100 * century + year;
  const calendarYear = month < 10 ? whole : whole + 1;
  return calendarYear * 512 + ((month + 2) % 12) * 32 + day;
}

const digit = (number: number, place: number): number => ZERO + (((number / place) | 0) % 10);

function toISOString(time: number): string {
  if (!usual(time)) return new RealDate(time).toISOString();
  const date = calendar(time);
  const year = date >> 9;
  const month = ((date >> 5) & 15) + 1;
  const clock = clockOf(time);
  const hours = (clock / 3_600_000) | 0;
  const minutes = ((clock / 60_000) | 0) % 60;
  const rest = clock % 60_000;
  return fromCharCode(
    digit(year, 1000), digit(year, 100), digit(year, 10), digit(year, 1), 45,
    digit(month, 10), digit(month, 1), 45, digit(date & 31, 10), digit(date & 31, 1), 84,
    digit(hours, 10), digit(hours, 1), 58, digit(minutes, 10), digit(minutes, 1), 58,
    digit(rest, 10_000), digit(rest, 1000), 46,
    digit(rest, 100), digit(rest, 10), digit(rest, 1), 90,
  );
}

export const dateHooks = {
  /** new Date(value).getTime() */
  time(value: unknown): number {
    if (typeof value === "number" && value > 0 && value < LIMIT) return floor(value);
    const date = value instanceof RealDate ? value : new RealDate(value as number);
    return RealDate.prototype.getTime.call(date);
  },
  toISOString,
  getTime: (time: number): number => time,
  getFullYear: (t: number): number => (usual(t) ? calendar(t) >> 9 : new RealDate(t).getFullYear()),
  getMonth: (t: number): number =>
    usual(t) ? (calendar(t) >> 5) & 15 : new RealDate(t).getMonth(),
  getDate: (t: number): number => (usual(t) ? calendar(t) & 31 : new RealDate(t).getDate()),
  getDay: (t: number): number => (usual(t) ? (daysOf(t) + 4) % 7 : new RealDate(t).getDay()),
  getHours: (t: number): number =>
    usual(t) ? (clockOf(t) / 3_600_000) | 0 : new RealDate(t).getHours(),
  getMinutes: (t: number): number =>
    usual(t) ? ((clockOf(t) / 60_000) | 0) % 60 : new RealDate(t).getMinutes(),
};
