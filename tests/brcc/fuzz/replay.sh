#!/bin/sh
# The fuzzer's target survives its seeds, and takes them as far as brcc would.
# shellcheck source=/dev/null
. "$HARNESS/functions.sh"

"$BUILD_DIR/tests/brcc/fuzz/replay" "$SOURCE_DIR"/tests/brcc/fuzz/*.seed "$SOURCE_DIR"/tests/brcc/host/*.br \
    "$SOURCE_DIR"/tests/brcc/diagnostics/*.br >verdicts || fail "it stopped after: $(tail -n 1 verdicts)"
for verdict in 'with_header.seed: translated' 'host/views.br: translated' 'units.br: refused' \
    "input.br:7:14: error: unknown unit 'Km'"; do
    grep -qF "$verdict" verdicts || fail "no '$verdict' in: $(cat verdicts)"
done
