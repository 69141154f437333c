#!/usr/bin/env bash
# Runs in the copy of this folder.
set -euo pipefail
gzip --keep events.jsonl
cp events.jsonl.gz export.jsonl.gz
mkdir export sales
cp events.jsonl.gz export
gzip <sales.csv >sales/2025.csv.gz
gzip logs/access.log
cp query.js weekly_report.js
cp examples/../tests/samples/shopify.csv orders_export.csv
openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -keyout key.pem -out cert.pem
