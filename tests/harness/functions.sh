# shellcheck shell=sh
# Functions for the harness and for shell tests, which start with: . "$HARNESS/functions.sh"

fail() {
    echo "failed: $*" >&2
    exit 1
}

skip() {
    echo "skipped: $*" >&2
    exit 77
}

# lacks WHAT: skips the test, but CI is to have everything.
lacks() {
    [ -z "${CI:-}" ] || fail "$1 is missing"
    skip "$1 is missing"
}

# use_python MODULES: after this, $PYTHON can import them and the package, or the test is skipped.
use_python() {
    "${PYTHON:=python3}" -c "import sys, $1; sys.exit(sys.version_info < (3, 10))" ||
        lacks "Python 3.10 with $1 (PYTHON names the interpreter)"
    [ -e "$BUILD_DIR/runtime/.libs/libbrook.so" ] || skip "the package needs a shared libbrook"
    [ -z "${EMULATOR:-}" ] || skip "Python cannot load a library of another machine"
    case $CC in *-fsanitize*) skip "Python cannot load a sanitized library" ;; esac
    export PYTHONPATH="$SOURCE_DIR/runtime/python" PYTHONDONTWRITEBYTECODE=1
}

# The targets that this machine has, on one line, `ocl` last.
present_targets() {
    ${EMULATOR:-} "$BUILD_DIR/tests/harness/targets"
}

device_lacks_doubles() {
    ${EMULATOR:-} "$BUILD_DIR/tests/harness/targets" --lacks-doubles
}

best_cpu_target() {
    present_targets | sed 's/ ocl$//; s/.* //'
}

# on_target TARGET COMMAND...
on_target() (
    if [ "$1" = ocl ]; then
        export BRT_RUNTIME=ocl
    else
        export BRT_RUNTIME=cpu BRT_ISA="$1"
    fi
    shift
    "$@"
)
