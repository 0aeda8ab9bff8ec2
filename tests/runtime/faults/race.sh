#!/bin/sh
# A report from Oclgrind fails a program, whatever its own status.
# shellcheck source=/dev/null
. "$HARNESS/commands.sh"

command -v oclgrind >/dev/null || skip "Oclgrind is missing"
mkdir -p tests/harness
ln -s "$BUILD_DIR/tests/harness/targets" tests/harness
BUILD_DIR=$SCRATCH TARGETS=oclgrind sh "$HARNESS/run" program \
    "$SOURCE_DIR/tests/runtime/faults/collide.br" >messages 2>&1
says "Write-write data race"
says "not ok 1 oclgrind"
