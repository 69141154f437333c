// The globals of a Quern script, for an editor's completion and for `tsc --checkJs`.
// Start a script with: /// <reference path="quern.d.ts" />

declare namespace Quern {
  /** A value whose type depends on the data. */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any
  type Data = any;
  type OneOrMany<T> = T | readonly T[];
  /** A function of the element, or a path such as `"properties.price"`. */
  type Accessor<T> = string | ((element: T) => unknown);
  type Mapper<T, R> = (element: T) => R;
  /** Text such as `"30m"` or `"7d"`, or milliseconds. */
  type Duration = string | number;

  interface Event {
    /** The event's name. */
    name: string;
    /** The user's id, after ids are merged. */
    distinct_id: string | undefined;
    /** Milliseconds on the store's wall clock, written as if that were UTC. */
    time: number;
    /** The labels of the event selectors that matched. */
    labels: string[];
    /** 1, unless the event was sampled. */
    sampling_factor: number;
    /** Always `"$mixpanel"`. */
    dataset: string;
    /** All that was tracked with the event. */
    properties: Record<string, Data>;
  }

  interface Profile {
    distinct_id: string;
    time: number;
    /** A profile's `$last_seen` in milliseconds, or 0. */
    last_seen: number;
    properties: Record<string, Data>;
  }

  /** A row of a join. A side that is missing is `undefined`. */
  interface Joined {
    distinct_id: string;
    /** The event of a joined row. */
    event: Event;
    /** The profile of a joined row. */
    user: Profile;
  }

  interface Group<V = Data> {
    /** A group's key, with a part for each accessor. */
    key: Data[];
    /** What the reducer gave for the group. */
    value: V;
  }

  interface Selector {
    /** The event's name. */
    event?: string;
    /** An expression, such as `properties["amount"] > 100`. */
    selector?: string;
    /** A name for what this entry matches. */
    label?: string;
  }

  interface EventsOptions {
    /** The first day, as YYYY-MM-DD. */
    from_date?: string;
    /** The last day, as YYYY-MM-DD. */
    to_date?: string;
    /** Keeps the events that match any of these. */
    event_selectors?: readonly Selector[];
  }

  interface PeopleOptions {
    /** Keeps the profiles that match any of these. */
    user_selectors?: readonly Pick<Selector, "selector">[];
  }

  interface JoinOptions {
    /** Which rows with a missing side to keep. The default is `"full"`. */
    type?: "full" | "inner" | "left" | "right";
    /** Keeps the joined rows that match any of these. */
    selectors?: readonly Selector[];
  }

  // Reducers

  const reduces: unique symbol;
  /** A built-in reducer, which makes an R of many T. */
  interface Reducer<T, R> {
    readonly [reduces]: (element: T) => R;
  }
  /** `previous` holds what this function returned for other parts of the same group. */
  type MergingReducer<T, R> = (previous: Data[], items: T[]) => R;
  /** Gets one user's events in time order. `state` is `undefined` at first. */
  type UserReducer<T, R> = (state: Data, events: T[]) => R;
  type GroupReducer<T, R> = Reducer<T, R> | MergingReducer<T, R>;
  type PerUser<T, R> = Reducer<T, R> | UserReducer<T, R>;
  type Keys<T> = readonly Accessor<T>[] | Mapper<T, unknown>;

  interface Summary {
    count: number;
    sum: number;
    sum_squares: number;
    avg: number;
    stddev: number;
  }

  interface Reducers {
    /** The number of elements. */
    count<T = Data>(options?: {
      account_for_sampling?: boolean;
    }): Reducer<T, number>;
    /** The sum of the finite numbers. */
    sum<T = Data>(accessor?: Accessor<T>): Reducer<T, number>;
    /** The mean, or `null` if there is no number. */
    avg<T = Data>(accessor?: Accessor<T>): Reducer<T, number | null>;
    /** The least number, or `null`. */
    min<T = Data>(accessor?: Accessor<T>): Reducer<T, number | null>;
    /** The greatest number, or `null`. */
    max<T = Data>(accessor?: Accessor<T>): Reducer<T, number | null>;
    /** The first element with the least number. */
    min_by<T = Data>(accessor: Accessor<T>): Reducer<T, T | null>;
    /** The first element with the greatest number. */
    max_by<T = Data>(accessor: Accessor<T>): Reducer<T, T | null>;
    /** `{count, sum, sum_squares, avg, stddev}`. */
    numeric_summary<T = Data>(accessor?: Accessor<T>): Reducer<T, Summary>;
    /** An exact percentile, from 0 to 100. A list gives `[{percentile, value}, ...]`. */
    numeric_percentiles<T = Data>(
      accessor: Accessor<T>,
      percentile: number,
    ): Reducer<T, number | null>;
    numeric_percentiles<T = Data>(
      accessor: Accessor<T>,
      percentiles: readonly number[],
    ): Reducer<T, { percentile: number; value: number }[]>;
    /** An array of the `n` elements with the greatest `value`. */
    top<T = Data>(n: number): Reducer<T, T[]>;
    /** The objects merged at every depth, with numbers added. */
    object_merge<T = Data>(): Reducer<T, Data>;
    /** The first element. */
    any<T = Data>(): Reducer<T, T>;
    /** `null`, for when only the keys matter. */
    null<T = Data>(): Reducer<T, null>;
    /** The same as `null()`. */
    noop<T = Data>(): Reducer<T, null>;
    /** The largest groups under each part of the key, as one array. */
    applyGroupLimits<T = Data>(
      limits: readonly number[],
      total?: number,
    ): Reducer<T, T[]>;
  }

  interface MoreReducers extends Reducers {
    /** The exact number of distinct values, other than `null` and `undefined`. */
    unique<T = Data>(accessor?: Accessor<T>): Reducer<T, number>;
    /** An array of the values, in order. */
    collect<T = Data>(accessor?: Accessor<T>): Reducer<T, Data[]>;
  }

  // Collections

  interface MapReduceOptions<T> {
    /** Calls `emit(key, value)` any number of times. */
    map(element: T, emit: (key: unknown, value: unknown) => void): void;
    /** Returns a key's value, from `(key, values)`. Without it, the pairs are only sorted. */
    reduce?: ((key: Data, values: Data[]) => unknown) | Reducer<Data, unknown>;
    /** Turns some of a key's values into one, before they leave the task. */
    combine?: ((key: Data, values: Data[]) => unknown) | Reducer<Data, unknown>;
    /** Orders each key's values for `reduce`. */
    sortValuesBy?: Accessor<Data>;
    /** The number of files that `-o DIR/` makes. */
    partitions?: number;
    /** Returns the number of a key's file. */
    partitionBy?(key: Data, partitions: number): number;
  }

  /** A source followed by transformations. It describes work, and holds no data. */
  interface Collection<T> {
    /** The elements for which `test` returns something truthy. */
    filter(test: Accessor<T>): this;
    /** What `f` returns for each element. */
    map<R>(f: (element: T) => R): Collection<R>;
    map(path: string): Collection<Data>;
    /** The items of each array, one level deep. */
    flatten(): Collection<T extends readonly (infer Item)[] ? Item : T>;
    /** Each item of the array or generator that `f` returns. */
    flatMap<R>(
      f: (element: T) => Iterable<R> | null | undefined,
    ): Collection<R>;
    /** Like `flatMap`, with `f` given arrays of `size` elements. */
    mapBatch<R>(
      f: (batch: T[]) => Iterable<R> | null | undefined,
      options?: { size?: number },
    ): Collection<R>;
    /** The first `n` elements. */
    limit(n: number): Collection<T>;
    /** The elements, from the lowest. */
    sortAsc(accessor?: Accessor<T>): Collection<T>;
    /** The elements, from the highest. */
    sortDesc(accessor?: Accessor<T>): Collection<T>;
    /** One element made of all. A custom reducer is `(previous, items)`. */
    reduce<R>(reducer: GroupReducer<T, R>): Collection<R>;
    reduce(reducers: readonly GroupReducer<T, unknown>[]): Collection<Data[]>;
    /** `{key, value}` for each group. A custom reducer is `(previous, items)`. */
    groupBy<R>(
      keys: Keys<T>,
      reducer: GroupReducer<T, R>,
    ): Collection<Group<R>>;
    groupBy(
      keys: Keys<T>,
      reducers: readonly GroupReducer<T, unknown>[],
    ): Collection<Group<Data[]>>;
    /** The largest groups: `limits[i]` values of each part of the key, and `total` rows. */
    applyGroupLimits(limits: readonly number[], total?: number): Collection<T>;
    /** Another name for `applyGroupLimits`. */
    internalLimitHierarchically(limits: readonly number[]): Collection<T>;
    /** `{key, value}` for each key that `map` emits, in order of key. */
    mapReduce(
      options: MapReduceOptions<T>,
    ): Collection<{ key: Data; value: Data }>;
    /** The sets of items that many baskets share. */
    itemsets(options?: ItemsetOptions<T>): Collection<Itemset>;
    /** Rules of the form: baskets with these items tend to have that one. */
    rules(options?: RuleOptions<T>): Collection<Rule>;
    /** Each item's most frequent companions. */
    boughtTogether(options?: TogetherOptions<T>): Collection<Companions>;
  }

  /** A source of the store, with any filters. */
  interface UserCollection<T> extends Collection<T> {
    /** `{key, value}` for each user. A custom reducer is `(state, events)`, in time order. */
    groupByUser<R>(reducer: PerUser<T, R>): Collection<Group<R>>;
    groupByUser(
      reducers: readonly PerUser<T, unknown>[],
    ): Collection<Group<Data[]>>;
    groupByUser<R>(keys: Keys<T>, reducer: PerUser<T, R>): Collection<Group<R>>;
    groupByUser(
      keys: Keys<T>,
      reducers: readonly PerUser<T, unknown>[],
    ): Collection<Group<Data[]>>;
  }

  /** `Events()` or a join, with any filters. */
  interface EventCollection<T> extends UserCollection<T> {
    /** How many users reach each of some steps. */
    funnel(options: FunnelOptions<T> & { listUsers: true }): Collection<Data>;
    funnel(options: FunnelOptions<T>): Collection<FunnelStep>;
    /** How many of each cohort come back in each later period. */
    retention(
      options: RetentionOptions<T> & { listUsers: true },
    ): Collection<Data>;
    retention(options?: RetentionOptions<T>): Collection<RetentionCell>;
    /** A row for each visit. */
    sessions(options?: SessionOptions<T>): Collection<Session>;
    /** The commonest paths from an event. */
    flows(
      options: FlowOptions<T> & ({ listUsers: true } | { view: "steps" }),
    ): Collection<Data>;
    flows(
      options: FlowOptions<T>,
    ): Collection<{ path: string[]; users: number }>;
  }

  // Funnels, retention, sessions and flows

  /** A name, a selector or a test, or a list of which any may match. */
  type EventMatch<T> = OneOrMany<string | Selector | ((event: T) => unknown)>;

  interface SessionRules {
    /** A longer pause ends a session. The default is `"30m"`. */
    gap?: Duration;
    /** Whether midnight ends a session, as it does by default. */
    splitAtMidnight?: boolean;
  }

  interface Listable {
    /** Yields a row for each user that would have been counted. */
    listUsers?: boolean;
  }

  interface Segments<T> {
    /** One value or several to segment by. */
    breakdown?: OneOrMany<Accessor<T>>;
    /** How many segments to keep. The rest are summed as `"$other"`. */
    top?: number;
  }

  interface FunnelOptions<T> extends SessionRules, Segments<T>, Listable {
    /** The events to pass through, in order. */
    steps: readonly EventMatch<T>[];
    /** The time from entry for the whole funnel. The default is `"7d"`. */
    window?: Duration | { sessions: number };
    /** Whether only a user's first step 1 starts an attempt, or the best of them counts. */
    entry?: "first" | "best";
    /** Whether a user counts once, once for each attempt, or once in each session. */
    count?: "uniques" | "totals" | "sessions";
    /** A step may come this long before the one that it follows. The default is `"2s"`. */
    grace?: Duration;
    /** Whether other events may come between steps, or the steps in any order. */
    order?: "ordered" | "strict" | "any";
    /** With `order: "any"`, the numbers of the steps that keep their place. */
    anchored?: readonly number[];
    /** Events that end an attempt. */
    exclude?: OneOrMany<
      EventMatch<T> | (Selector & { between: readonly number[] })
    >;
    /** Values that every step must share with the entry event. */
    hold?: OneOrMany<Accessor<T>>;
    /** The step from which the segment is taken. */
    attribution?: "first" | "last" | number;
    /** Runs a funnel for each day of entry. */
    trend?: "day";
    /** `[90]` adds `p90_time`. */
    percentiles?: readonly number[];
  }

  interface FunnelStep {
    step: number;
    event: string;
    users: number;
    conversion: number;
    step_conversion: number;
    mean_step_time: number | null;
    mean_time: number | null;
    median_time: number | null;
    segment?: Data;
    day?: string;
    [percentile: `p${number}_time`]: number | null;
  }

  interface RetentionOptions<T> extends Segments<T>, Listable {
    /** The events that put a user in a cohort. The default is any. */
    born?: EventMatch<T>;
    /** The events that count as coming back. The default is any. */
    returned?: EventMatch<T>;
    /** The length of a cohort and of a period. */
    unit?: "day" | "week" | "month";
    /** The last period. The default is 12. */
    periods?: number;
    /** Whether periods run from the user's birth, or follow the calendar. */
    align?: "rolling" | "calendar";
    /** Whether a return in a later period also counts, as it does by default. */
    mode?: "on_or_after" | "on";
    /** Whether a user joins every cohort in which they did `born`, or only the first. */
    cohort?: "every" | "first";
    /** The first day of a week. */
    weekStart?:
      | "monday"
      | "tuesday"
      | "wednesday"
      | "thursday"
      | "friday"
      | "saturday"
      | "sunday";
  }

  interface RetentionCell {
    cohort: string;
    period: number;
    size: number;
    users: number;
    complete: boolean;
    segment?: Data;
  }

  interface SessionOptions<T> extends SessionRules {
    /** Only these events start a session. */
    startEvent?: EventMatch<T>;
    /** These events end their session. */
    endEvent?: EventMatch<T>;
    /** A session is a run of events that share this value. */
    same?: Accessor<T>;
    /** Events to leave out. */
    exclude?: EventMatch<T>;
    /** Values to take from the first event of the session that has them. */
    properties?: readonly string[] | Record<string, Accessor<T>>;
  }

  interface Session {
    distinct_id: string;
    start: number;
    end: number;
    events: number;
    duration: number;
    first_event: string;
    last_event: string;
    properties?: Record<string, Data>;
  }

  interface FlowOptions<T> extends SessionRules, Listable {
    /** The events that start a path. */
    anchor: EventMatch<T>;
    /** The most events after the anchor. The default is 3. */
    steps?: number;
    /** Leaves out an event that repeats the one before. */
    collapse?: boolean;
    /** Whether a path leads from the anchor or up to it. */
    direction?: "after" | "before";
    /** A second anchor. Only paths that reach it count. */
    to?: EventMatch<T>;
    /** How far from the anchor a path may go. */
    window?: Duration;
    /** Whether a user has one path, one for each anchor, or one in each session. */
    count?: "uniques" | "totals" | "sessions";
    /** Events to pass over. */
    hide?: EventMatch<T>;
    /** Values that each event must share with the anchor. */
    hold?: OneOrMany<Accessor<T>>;
    /** Tells events of one name apart by a value, as in `{"Page View": "$current_url"}`. */
    split?: Record<string, Accessor<T>>;
    /** Globs. The first that matches a split value stands for it. */
    patterns?: readonly string[];
    /** `"steps"` yields the commonest events at each step, in place of paths. */
    view?: "paths" | "steps";
    /** How many paths, or events of a step, to keep. */
    top?: number;
  }

  // Mining

  interface BasketOptions<T> {
    /** Reads the elements as order lines, of which this is the order. */
    basket?: Accessor<T>;
    /** The item of an order line. */
    item?: Accessor<T>;
    /** A name to show beside the item. */
    name?: Accessor<T>;
    /** The threshold, in baskets. */
    minCount?: number;
    /** The threshold, as a share of the baskets. */
    minSupport?: number;
    /** Only this many of the best results. */
    limit?: number;
    /** One number in place of the results. */
    countOnly?: boolean;
  }

  interface Sizes {
    /** The fewest items in a result. */
    minSize?: number;
    /** The most items in a result. */
    maxSize?: number;
  }

  interface Target {
    /** Which itemsets to find. */
    target?: "frequent" | "closed" | "maximal" | "pairs";
  }

  interface PatternOptions<T> extends BasketOptions<T>, Sizes {
    /** How the work is shared out. The results are the same. */
    method?: "auto" | "fpgrowth" | "combinations";
  }

  interface ItemsetOptions<T> extends PatternOptions<T>, Target {}

  interface RuleOptions<T> extends PatternOptions<T> {
    /** The least share of the antecedent's baskets that have the consequent. The default is 0.5. */
    minConfidence?: number;
    /** The most items in a consequent. The default is 1. */
    maxConsequent?: number;
    /** Yields the lines of a model for `quern recommend`. */
    model?: boolean;
    /** Tests recommendations on this share of the latest baskets. */
    holdout?: number;
    /** The time of an order line, for `holdout`. */
    time?: Accessor<T>;
    /** The number of recommendations that `holdout` tests. */
    top?: number;
  }

  interface TogetherOptions<T> extends BasketOptions<T> {
    /** Companions of each item. The default is 10. */
    top?: number;
  }

  interface Itemset {
    items: Data[];
    names?: string[];
    count: number;
    support: number;
  }

  interface Rule {
    antecedent: Data[];
    consequent: Data[];
    antecedent_names?: string[];
    consequent_names?: string[];
    count: number;
    support: number;
    confidence: number;
    lift: number;
    leverage: number;
    conviction: number;
  }

  interface Companions {
    item: Data;
    name?: string;
    others: {
      item: Data;
      name?: string;
      count: number;
      confidence: number;
      lift: number;
    }[];
  }

  // Files

  interface Encoded {
    /** Such as `"windows-1252"`. The default is UTF-8. */
    encoding?: string;
  }

  interface FileOptions extends Encoded {
    /** By default, the first file's content or extension decides. */
    format?: "lines" | "csv" | "tsv" | "jsonl" | "json" | "parquet";
    /** Adds the file's path to each record, as `file` or under this name. */
    file?: boolean | string;
    /** Leaves out malformed records, and counts them. */
    skipBadRows?: boolean;
    /** Columns that every file must have. */
    require?: readonly string[];
    /** `false` if a table has no header, or the names to use instead. */
    header?: boolean | readonly string[];
    /** What stands between cells. */
    separator?: string;
    /** The decimal mark. */
    decimal?: string;
    /** Columns whose cells stay strings, or `true` for all. */
    text?: boolean | readonly string[];
    /** `false` reads each file in one task. */
    split?: boolean;
  }

  interface OpenFile extends Iterable<string> {
    path: string;
    size: number;
    /** The lines, decompressed and decoded. */
    lines(): Generator<string>;
    /** The whole text, decompressed and decoded. */
    text(): string;
    /** The bytes on disk. The arguments are those of `slice`. */
    bytes(start?: number, end?: number): Uint8Array;
  }

  interface ReaderOptions<Split> {
    /** Returns a JSON value for each task. */
    splits(): readonly Split[];
    /** Yields or returns the elements of one split. */
    read(split: Split): Iterable<unknown>;
  }

  // Namespaces

  interface Buckets {
    /** The width of a bucket. */
    bucket_size: number;
    /** Where one bucket starts. */
    offset?: number;
  }

  interface Mixpanel {
    /** The built-in reducers. */
    reducer: Reducers;
    /** Rounds a number down to one of some boundaries, or to a multiple of `bucket_size`. */
    numeric_bucket<T = Data>(
      accessor: Accessor<T>,
      buckets: Buckets | readonly number[],
    ): Mapper<T, Data>;
    /** Casts a value to a number. */
    to_number<T = Data>(accessor: Accessor<T>): Mapper<T, Data>;
    /** Casts a value to a string. */
    to_string<T = Data>(accessor: Accessor<T>): Mapper<T, Data>;
    /** Casts a value to a boolean. */
    to_boolean<T = Data>(accessor: Accessor<T>): Mapper<T, Data>;
    /** An array's items from `start` up to, but not including, `limit`. */
    slice<T = Data>(
      accessor: Accessor<T>,
      start: number,
      limit?: number,
    ): Mapper<T, Data[]>;
    /** A key that makes a group for each item of an array. */
    multiple_keys<T = Data>(accessors: OneOrMany<Accessor<T>>): Mapper<T, Data>;
    /** Hours, for `numeric_bucket`. */
    hourly_time_buckets: Buckets;
    /** Days, for `numeric_bucket`. */
    daily_time_buckets: Buckets;
    /** Weeks from Monday, for `numeric_bucket`. */
    weekly_time_buckets: Buckets;
    /** Months, for `numeric_bucket`. */
    monthly_time_buckets: number[];
    /** Quarters, for `numeric_bucket`. */
    quarterly_time_buckets: number[];
    /** Years, for `numeric_bucket`. */
    annual_time_buckets: number[];
  }

  interface Extras {
    /** The built-in reducers, with `unique` and `collect`. */
    reducer: MoreReducers;
    /** A total that any callback can `add` to, shown when the job ends. */
    counter(name: string): { add(n?: number): void };
    /** A source of an array's items. */
    from<T>(items: readonly T[]): Collection<T>;
    /** A source of anything, with a task for each split. */
    reader<Split>(options: ReaderOptions<Split>): Collection<Data>;
    /** The records of text, CSV, JSON or Parquet files, named by paths or globs. */
    files(paths: OneOrMany<string>, options?: FileOptions): Collection<Data>;
    /** The rows of a SQLite table or view. */
    sqlite(path: string, table: string): Collection<Record<string, Data>>;
    /** Opens a file, for a custom reader. */
    open(path: string, options?: Encoded): OpenFile;
    /** The paths that `quern.files` would read. */
    glob(paths: OneOrMany<string>): string[];
    /** An array of items for each line of some files. */
    baskets(
      paths: OneOrMany<string>,
      options?: Pick<FileOptions, "separator" | "encoding">,
    ): Collection<Data[]>;
    /** Mines one array of baskets, inside a callback. */
    fpgrowth(
      baskets: readonly (readonly unknown[])[],
      minCount: number,
      options?: Sizes & Target & Pick<BasketOptions<never>, "limit">,
    ): Itemset[];
  }
}

/** The store's events. */
declare function Events(
  options?: Quern.EventsOptions,
): Quern.EventCollection<Quern.Event>;
/** The store's profiles. */
declare function People(
  options?: Quern.PeopleOptions,
): Quern.UserCollection<Quern.Profile>;
/** `{distinct_id, event, user}` for each event, and for each profile that has none. */
declare function join(
  events: Quern.EventCollection<Quern.Event>,
  people: Quern.UserCollection<Quern.Profile>,
  options?: Quern.JoinOptions,
): Quern.EventCollection<Quern.Joined>;
declare function join(
  people: Quern.UserCollection<Quern.Profile>,
  events: Quern.EventCollection<Quern.Event>,
  options?: Quern.JoinOptions,
): Quern.EventCollection<Quern.Joined>;
/** JQL's reducers and mappers. */
declare const mixpanel: Quern.Mixpanel;
/** Files, readers, counters and more reducers. */
declare const quern: Quern.Extras;
/** The query's parameters, or `{}`. */
declare let params: Record<string, Quern.Data>;
/** Underscore 1.13. */
declare const _: Quern.Data;

interface Console {
  /** Prints values from anywhere in the script, marked with their stage and task. */
  log(...values: unknown[]): void;
}
/** The query's log. */
// eslint-disable-next-line no-var -- Only a var merges with the DOM's and Node's declarations.
declare var console: Console;
