#!/bin/sh
awk '{ print $1 "\t" 1 }'
