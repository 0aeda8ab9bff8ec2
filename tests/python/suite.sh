# shellcheck shell=sh
# The Python package's pytest suite, on the best instruction set and on OpenCL.
# shellcheck source=tests/harness/functions.sh
. "$HARNESS/functions.sh"

python=${PYTHON:-python3}
if ! "$python" -c 'import sys, numpy, pytest; sys.exit(sys.version_info < (3, 10))'; then
    [ -z "${CI:-}" ] || fail "$python lacks NumPy or pytest; set PYTHON"
    skip "the package's tests need Python 3.10 with NumPy and pytest; set PYTHON"
fi
[ -e "$BUILD_DIR/runtime/.libs/libbrook.so" ] || skip "the package needs a shared libbrook"
[ -z "${EMULATOR:-}" ] || skip "Python cannot load a library of another machine"
case $CC in *-fsanitize*) skip "Python cannot load a sanitized library" ;; esac

export PYTHONPATH="$SOURCE_DIR/runtime/python" PYTHONDONTWRITEBYTECODE=1
markers='' ran=''
for target in ${TARGETS:-$(best_cpu_target) ocl}; do
    case " $(present_targets) " in *" $target "*) ;; *) continue ;; esac
    on_target "$target" "$python" -m pytest -m "$markers" --basetemp="$SCRATCH/$target" \
        "$SOURCE_DIR/tests/python"
    markers='not once' ran=yes
done
[ -n "$ran" ] || skip "this machine has none of the targets"

# The benchmark checks its own results.
[ "$("$SOURCE_DIR/tests/bench/run" --cpu --small python | grep -c ' NumPy ')" -eq 3 ]
