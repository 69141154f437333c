#!/bin/sh
awk -F '\t' '{ total[$1] += $2 } END { for (key in total) print key "\t" total[key] }' | sort
