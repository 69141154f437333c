#!/bin/sh
awk -F , '!seen[$1]++'
