#!/bin/sh
# Stands in for the unit tests, so that their absence shows.
. "$HARNESS/functions.sh"

skip "the unit tests need Check, which configure did not find"
