"""A seeded log of an online shop, written as a Mixpanel export with one file for each day."""

from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

Integers = NDArray[np.int64]

START_MS = 1_735_689_600_000  # 2025-01-01
DAYS = 90
DAY_MS = 86_400_000
EVENTS_PER_USER = 25
PRODUCTS = 40_000

# The weight of each event that may follow another. What is left of 100 ends the session.
NEXT_EVENT = {
    "App Open": {"Page View": 50, "Search": 20, "View Product": 17, "Sign Up": 3, "Error": 1},
    "Page View": {"Page View": 32, "View Product": 36, "Search": 14, "Sign Up": 1, "Error": 1},
    "Search": {"View Product": 56, "Search": 20, "Page View": 12},
    "View Product": {
        "View Product": 32,
        "Page View": 20,
        "Add to Cart": 20,
        "Search": 11,
        "Share": 2,
    },
    "Add to Cart": {"Checkout": 42, "View Product": 30, "Page View": 10, "Remove from Cart": 8},
    "Remove from Cart": {"View Product": 45, "Checkout": 20, "Page View": 15},
    "Checkout": {"Purchase": 64, "Page View": 10, "Error": 3},
    "Purchase": {"Page View": 25, "Write Review": 6, "Share": 4},
    "Sign Up": {"Page View": 60, "Search": 25},
    "Share": {"View Product": 50, "Page View": 25},
    "Write Review": {"Page View": 40},
    "Error": {"Page View": 40, "Error": 15},
}
NAMES = list(NEXT_EVENT)
CUMULATIVE_ODDS = np.cumsum([[row.get(n, 0) for n in NAMES] for row in NEXT_EVENT.values()], axis=1)
WITH_PRODUCT = ["View Product", "Add to Cart", "Remove from Cart", "Purchase", "Share"]

# Each list runs from the commonest value to the rarest.
COUNTRIES = "US IN GB DE BR FR CA JP AU MX ES IT NL SE PL KR ID TR AR ZA NG CH NO NZ IE".split()
SYSTEMS = ["iOS", "Android", "Windows", "Mac OS X", "Linux", "Chrome OS"]
BROWSERS = ["Chrome", "Mobile Safari", "Safari", "Firefox", "Microsoft Edge", "Opera"]
VERSIONS = [f"4.{minor}.{patch}" for minor in (9, 8, 7, 6) for patch in (2, 1, 0)]
CATEGORIES = "clothing home electronics beauty toys books sports garden grocery pets".split()
PAGES = "/ /deals /cart /account/orders /help/returns /blog/gift-guide /account /help".split()
CAMPAIGNS = ["google", "facebook", "newsletter", "instagram", "tiktok", "partner", "podcast"]
ERRORS = ["timeout", "card_declined", "out_of_stock", "bad_address", "rate_limited"]
COUPONS = ["WELCOME10", "FREESHIP", "SPRING25", "VIP"]
PLANS = ["free", "plus", "premium", "business"]


def skewed(random: np.random.Generator, values: int, size: int) -> Integers:
    """Numbers below `values`, drawn by Zipf's law."""
    odds = np.cumsum(1 / np.arange(1, values + 1))
    return np.asarray(np.searchsorted(odds, random.random(size) * odds[-1]), np.int64)


def pick(random: np.random.Generator, values: list[str], size: int) -> pl.Series:
    return pl.Series(values).gather(skewed(random, len(values), size))


def hex_ids(random: np.random.Generator, digits: int, size: int) -> pl.Series:
    alphabet = np.frombuffer(b"0123456789abcdef", np.uint8)
    letters = alphabet[random.integers(16, size=(size, digits), dtype=np.uint8)]
    return pl.Series(letters.view(f"S{digits}").ravel()).cast(pl.String)


def json_fields(frame: pl.DataFrame, names: list[str]) -> pl.Expr:
    """The members of a JSON object, leaving out nulls. No generated string needs an escape."""
    fields = []
    for name in names:
        quote = '"' if frame.schema[name] == pl.String else ""
        fields.append(pl.concat_str(pl.lit(f'"{name}":{quote}'), pl.col(name), pl.lit(quote)))
    return pl.concat_str(fields, separator=",", ignore_nulls=True)


def write_lines(frame: pl.DataFrame, parts: list[pl.Expr], path: Path) -> None:
    lines = frame.lazy().select(pl.concat_str(parts))
    lines.sink_csv(path, include_header=False, quote_style="never")


def write_events(frame: pl.DataFrame, properties: pl.Expr, path: Path) -> None:
    head = [pl.lit('{"event":"'), pl.col("name"), pl.lit('","properties":{')]
    write_lines(frame, [*head, properties, pl.lit("}}")], path)


class Shop:
    """The users and products, from which each day's sessions are drawn."""

    def __init__(self, events: int, seed: int) -> None:
        self.events = events
        self.seed = seed
        random = np.random.default_rng(seed)
        users = max(events // EVENTS_PER_USER, 100)
        self.first_day = random.integers(-30, DAYS, users)
        self.appetite = random.lognormal(0, 1.3, users)
        self.users = pl.DataFrame(
            {
                "distinct_id": hex_ids(random, 24, users),
                "mp_country_code": pick(random, COUNTRIES, users),
                "$os": pick(random, SYSTEMS, users),
                "$browser": pick(random, BROWSERS, users),
                "app_version": pick(random, VERSIONS, users),
            }
        )
        self.products = pl.DataFrame(
            {
                "product_id": [f"P{number:05}" for number in random.permutation(PRODUCTS)],
                "category": pick(random, CATEGORIES, PRODUCTS),
                "price": np.round(np.floor(random.lognormal(3.2, 0.9, PRODUCTS)) + 0.99, 2),
            }
        )

    def day(self, day: int) -> pl.DataFrame:
        """One day's events in time order, with a column for each property."""
        random = np.random.default_rng([self.seed, day + 1])
        count = self.events * (day + 1) // DAYS - self.events * day // DAYS
        user, name, time = self._visits(random, day, count)
        frame = pl.DataFrame(
            {
                "name": pl.Series(NAMES).gather(name),
                "time": time,
                "$insert_id": hex_ids(random, 16, count),
                "mp_processing_time_ms": time + random.integers(200, 9000, count),
            }
        )
        frame = frame.hstack(self.users[user]).hstack(
            self.products[skewed(random, PRODUCTS, count)]
        )
        return _with_details(frame, random)

    def profiles(self) -> pl.DataFrame:
        """Four users in five have a profile."""
        random = np.random.default_rng([self.seed, DAYS + 1])
        size = len(self.users)
        created = START_MS + self.first_day * DAY_MS
        last_seen = random.integers(created, START_MS + DAYS * DAY_MS)
        return self.users.select(
            pl.col("distinct_id").alias("$distinct_id"),
            pl.format("user{}@example.com", pl.int_range(size)).alias("$email"),
            pl.col("mp_country_code").alias("$country_code"),
            _datetime_text(created).alias("$created"),
            _datetime_text(last_seen).alias("$last_seen"),
            plan=pick(random, PLANS, size),
            age=pl.Series(random.integers(18, 75, size)),
        ).filter(random.random(size) < 0.8)

    def _visits(
        self, random: np.random.Generator, day: int, count: int
    ) -> tuple[Integers, Integers, Integers]:
        """The user, the name and the time of each event."""
        age = day - self.first_day
        interest = np.where(age < 0, 0, self.appetite * (0.1 + np.exp(-np.abs(age) / 5)))
        sessions = count // 4 + 50  # More than are needed. The surplus is cut off below.
        users = random.choice(len(interest), sessions, p=interest / interest.sum())
        session = np.arange(sessions)
        name = np.zeros(sessions, np.int64)
        time = (random.beta(2.2, 1.8, sessions) * DAY_MS).astype(np.int64)
        steps = []
        while len(session):
            steps.append(np.stack([session, name, time]))
            name = (random.random(len(name))[:, None] * 100 >= CUMULATIVE_ODDS[name]).sum(axis=1)
            time = time + random.lognormal(10, 1.2, len(time)).astype(np.int64)
            goes_on = (name < len(NAMES)) & (time < DAY_MS - count)
            session, name, time = session[goes_on], name[goes_on], time[goes_on]
        rows = np.concatenate(steps, axis=1)
        rows = rows[:, np.argsort(rows[0], kind="stable")[:count]]
        session, name, time = rows[:, np.argsort(rows[2], kind="stable")]
        # No two events share a millisecond, so SQL and JQL agree on which comes next.
        time = np.maximum.accumulate(time - np.arange(count)) + np.arange(count)
        return users[session], name, START_MS + day * DAY_MS + time


def _datetime_text(milliseconds: Integers) -> pl.Series:
    return pl.Series(milliseconds).cast(pl.Datetime("ms")).dt.strftime("%Y-%m-%dT%H:%M:%S")


def _with_details(frame: pl.DataFrame, random: np.random.Generator) -> pl.DataFrame:
    """Adds the properties that only some events have."""
    size = len(frame)

    def on(names: list[str], value: pl.Expr | pl.Series, share: float = 1) -> pl.Expr:
        chosen = pl.col("name").is_in(names) & pl.lit(pl.Series(random.random(size) < share))
        return pl.when(chosen).then(value)

    quantity = pl.Series(random.geometric(0.7, size))
    product_page = pl.format("/{}/item/{}", "category", "product_id")
    path = pl.coalesce(
        on(["View Product"], product_page), on(["Page View"], pick(random, PAGES, size))
    )
    load_ms = pl.Series(random.lognormal(6.3, 0.7, size).astype(np.int64))
    query = pl.format("{} {}", "category", pl.Series(skewed(random, 500, size)))
    return frame.with_columns(
        ("https://shop.example.com" + path).alias("$current_url"),
        product_id=on(WITH_PRODUCT, pl.col("product_id")),
        category=on(WITH_PRODUCT, pl.col("category")),
        price=on(WITH_PRODUCT, pl.col("price")),
        quantity=on(["Add to Cart", "Purchase"], quantity),
        amount=on(["Purchase"], (pl.col("price") * quantity).round(2)),
        load_ms=on(["App Open", "Page View", "View Product"], load_ms),
        query=on(["Search"], query),
        utm_source=on(["App Open"], pick(random, CAMPAIGNS, size), share=0.2),
        coupon=on(["Purchase"], pick(random, COUPONS, size), share=0.1),
        error_code=on(["Error"], pick(random, ERRORS, size)),
    )


def write_profiles(shop: Shop, path: Path) -> None:
    frame = shop.profiles()
    parts = [pl.lit("{"), json_fields(frame, frame.columns[:1]), pl.lit(',"$properties":{')]
    write_lines(frame, [*parts, json_fields(frame, frame.columns[1:]), pl.lit("}}")], path)


def write_export(folder: Path, events: int, seed: int) -> None:
    shop = Shop(events, seed)
    for day in range(DAYS):
        frame = shop.day(day)
        write_events(
            frame, json_fields(frame, frame.columns[1:]), folder / f"events-{day:02}.jsonl"
        )
    write_profiles(shop, folder / "profiles.jsonl")
