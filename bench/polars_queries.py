"""The benchmark's queries in Polars, over enums and integer ids, sorted by user and time."""

from collections.abc import Callable
from datetime import date, datetime, timedelta

import polars as pl
from polars import LazyFrame, col

Query = Callable[[LazyFrame, LazyFrame], LazyFrame]
QUERIES: dict[str, Query] = {}

USER = "distinct_id"
SAME_USER = col(USER) == col(USER).shift()


def query(function: Query) -> Query:
    QUERIES[function.__name__] = function
    return function


@query
def count_by_event(events: LazyFrame, _people: LazyFrame) -> LazyFrame:
    return events.group_by("name").len()


@query
def segment(events: LazyFrame, _people: LazyFrame) -> LazyFrame:
    on_phone = col("os").is_in(["iOS", "Android"])
    views = events.filter(col("name") == "View Product", col("price") >= 20, on_phone)
    return views.group_by("country", "category").len()


@query
def filter_sum(events: LazyFrame, _people: LazyFrame) -> LazyFrame:
    orders = events.filter(col("name") == "Purchase", col("amount") > 50)
    return orders.group_by("country").agg(col("amount").sum())


@query
def top_values(events: LazyFrame, _people: LazyFrame) -> LazyFrame:
    views = events.filter(col("name") == "View Product").group_by("product_id").len()
    return views.top_k(20, by=["len", "product_id"], reverse=[False, True])


@query
def rare_property(events: LazyFrame, _people: LazyFrame) -> LazyFrame:
    return events.drop_nulls("error_code").group_by("error_code", "app_version").len()


@query
def regex_key(events: LazyFrame, _people: LazyFrame) -> LazyFrame:
    views = events.filter(col("name").is_in(["Page View", "View Product"])).group_by("url").len()
    section = col("url").cast(pl.String).str.extract("^https?://[^/]+/([a-z]+)")
    return views.group_by(section.fill_null("front page")).agg(col("len").sum())


@query
def day_key(events: LazyFrame, _people: LazyFrame) -> LazyFrame:
    return events.group_by(col("time").cast(pl.Date), "name").len()


@query
def daily_actives(events: LazyFrame, _people: LazyFrame) -> LazyFrame:
    days = events.select(USER, day=col("time").cast(pl.Date))
    first_of_day = (SAME_USER & (col("day") == col("day").shift())).not_().fill_null(True)
    return days.filter(first_of_day).group_by("day").len()


@query
def one_week(events: LazyFrame, _people: LazyFrame) -> LazyFrame:
    monday = datetime.fromisoformat("2025-02-10")
    week = events.filter(col("time").is_between(monday, monday + timedelta(7), closed="left"))
    return week.group_by("browser").agg(pl.len(), col("load_ms").mean())


@query
def percentiles(events: LazyFrame, _people: LazyFrame) -> LazyFrame:
    ranks = [col("load_ms").quantile(p, "equiprobable").alias(str(p)) for p in (0.5, 0.9, 0.99)]
    return events.filter(col("name") == "Page View").group_by("os").agg(ranks)


@query
def map_reduce(events: LazyFrame, _people: LazyFrame) -> LazyFrame:
    lines = events.filter(col("name") == "Add to Cart")
    worth = col("price") * col("quantity")
    return lines.group_by("category").agg(pl.len(), col("quantity").sum(), worth.sum())


@query
def join(events: LazyFrame, people: LazyFrame) -> LazyFrame:
    return events.join(people.filter(col("age") < 40), on=USER).group_by("plan", "name").len()


@query
def events_per_user(events: LazyFrame, _people: LazyFrame) -> LazyFrame:
    return events.group_by(USER).len("n").group_by(col("n") // 10 * 10).len()


@query
def funnel(events: LazyFrame, _people: LazyFrame) -> LazyFrame:
    def step(name: str) -> LazyFrame:
        return events.filter(col("name") == name).select(USER, "time")

    entered = step("View Product").group_by(USER).agg(reached=col("time").min())
    stages = [entered.with_columns(deadline=col("reached") + timedelta(7))]
    for name in ("Add to Cart", "Checkout", "Purchase"):
        in_time = col("time").is_between("reached", "deadline", closed="right")
        later = step(name).join(stages[-1], on=USER).filter(in_time)
        stages.append(later.group_by(USER).agg(col("deadline").first(), reached=col("time").min()))
    depths = pl.concat(stage.select(USER) for stage in stages).group_by(USER).len("step")
    return depths.group_by("step").len()


@query
def sessions(events: LazyFrame, _people: LazyFrame) -> LazyFrame:
    gaps = events.select(same_user=SAME_USER, idle=col("time").dt.epoch("ms").diff())
    continues = col("same_user") & (col("idle") <= 1_800_000)
    return gaps.select(pl.len() - continues.sum(), col("idle").filter(continues).sum())


@query
def retention(events: LazyFrame, _people: LazyFrame) -> LazyFrame:
    first_monday = (date(2024, 12, 30) - date(1970, 1, 1)).days
    weeks = events.select(USER, week=(col("time").cast(pl.Date).cast(pl.Int32) - first_monday) // 7)
    first_of_week = (SAME_USER & (col("week") == col("week").shift())).not_().fill_null(True)
    active = weeks.filter(first_of_week).with_columns(cohort=col("week").min().over(USER))
    return active.group_by("cohort", col("week") - col("cohort")).len()


@query
def next_event(events: LazyFrame, _people: LazyFrame) -> LazyFrame:
    return events.filter(SAME_USER & (col("name") == "Search").shift()).group_by("name").len()


@query
def attribution(events: LazyFrame, _people: LazyFrame) -> LazyFrame:
    users = events.select(col(USER).unique())
    sources = events.drop_nulls("utm_source").group_by(USER).agg(col("utm_source").first())
    revenue = events.filter(col("name") == "Purchase").group_by(USER).agg(col("amount").sum())
    both = users.join(sources, on=USER, how="left").join(revenue, on=USER, how="left")
    totals = both.group_by("utm_source").agg(pl.len(), col("amount").sum())
    return totals.with_columns(col("utm_source").cast(pl.String).fill_null("organic"))
