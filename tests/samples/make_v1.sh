#!/usr/bin/env bash
# How release 0.1.0 made store-v1 and model-v1.jsonl, in the current folder. Later releases must read
# those very files, so use this only as the pattern for a new version's.
# shellcheck disable=SC2016 # The dollars are JSON's.
set -euo pipefail
export QUERN_STORE=store-v1 QUERN_SECRET=secret QUERN_TOKEN=token

# Segments of two months, a merged id, profiles, and a user who is then erased.
quern import - --timezone Asia/Tokyo <<'END'
{"event": "view", "properties": {"time": 1709251200, "distinct_id": "$device:d", "$insert_id": "a", "page": "home", "tags": [1, {"a": null}]}}
{"event": "buy", "properties": {"time": 1709251260, "distinct_id": "ann", "$insert_id": "b", "price": 3.5}}
{"event": "login", "properties": {"time": 1711929600, "distinct_id": "ann", "$device_id": "d", "$user_id": "ann"}}
{"event": "leave", "properties": {"time": 1711929600, "distinct_id": "gone"}}
{"$distinct_id": "ann", "$properties": {"plan": "free", "visits": 1}}
{"$distinct_id": "gone", "$properties": {"plan": "trial"}}
END
quern forget gone

# In the log: a replaced event, new events, another merge and profile updates.
quern serve --port 8471 &
send() { curl -sS --retry-connrefused --retry 3 -u secret: "http://127.0.0.1:8471/$1" --data-binary "$2"; }
send import '[
{"event": "buy", "properties": {"time": 1709251260, "distinct_id": "ann", "$insert_id": "b", "price": 4.5, "gift": true, "due": "2024-03-05T00:00:00"}},
{"event": "view", "properties": {"time": 1711929660, "distinct_id": "$device:e", "page": "cart"}},
{"event": "login", "properties": {"time": 1711929720, "distinct_id": "bo", "$device_id": "e", "$user_id": "bo"}}]'
send engage '[
{"$distinct_id": "ann", "$set": {"plan": "pro"}, "$add": {"visits": 2}},
{"$distinct_id": "bo", "$set": {"plan": "free"}}]'
kill -KILL $!

printf 'a d\na d\nb c\nb c\nb\n' | quern mine - --min-count 2 --save model-v1.jsonl
