#!/bin/sh
# Large local arrays work whatever `ulimit -s` says. Without a limit, a thread gets only 2 MiB.
# shellcheck disable=SC3045 # Every shell has `ulimit -s`.
# shellcheck source=/dev/null
. "$HARNESS/commands.sh"

"$BRCC" -I "$HARNESS" -o arrays.c "$SOURCE_DIR/tests/brcc/lower/large_arrays.br"
compile -O1 -pthread -I "$HARNESS" -o arrays arrays.c
export BRT_CACHE_DIR=/dev/null BRT_THREADS=2
for limit in "$(ulimit -Hs)" 256; do
    for target in $(present_targets); do
        (ulimit -Ss "$limit" && on_target "$target" ./arrays) || fail "$target with a stack of $limit"
    done
done
