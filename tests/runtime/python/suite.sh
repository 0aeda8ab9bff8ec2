# shellcheck shell=sh
# The Python package's pytest suite, on the best instruction set and on OpenCL.
# shellcheck source=tests/harness/functions.sh
. "$HARNESS/functions.sh"

use_python 'numpy, pytest'
markers='' ran=''
for target in ${TARGETS:-$(best_cpu_target) ocl}; do
    case " $(present_targets) " in *" $target "*) ;; *) continue ;; esac
    on_target "$target" "$PYTHON" -m pytest -m "$markers" --basetemp="$SCRATCH/$target" \
        "$SOURCE_DIR/tests/runtime/python"
    markers='not once' ran=yes
done
[ -n "$ran" ] || skip "this machine has none of the targets"

# The benchmark checks its own results.
[ "$("$SOURCE_DIR/tests/bench/run" --cpu --small python | grep -c ' NumPy ')" -eq 3 ]
