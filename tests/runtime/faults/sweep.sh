#!/bin/sh
# Fails every allocation and every OpenCL call of workload.br, and runs it on small devices.
# shellcheck disable=SC2086,SC2046 # The flags are lists of words.
# shellcheck source=/dev/null
. "$HARNESS/commands.sh"

here=$SOURCE_DIR/tests/runtime/faults
runtime=$BUILD_DIR/runtime/.libs/libruntime.a
flags="-g -Wall -Wextra -Werror -D_GNU_SOURCE -include $BUILD_DIR/config.h -pthread"
export BRT_THREADS=2

driver=
if [ -n "$OPENCL_FLAGS" ]; then
    driver=$SCRATCH/driver.so
    $CC $flags -O1 -shared -fPIC -Wl,-Bsymbolic -o "$driver" "$here/driver.c" "$here/objects.c" \
        $OPENCL_FLAGS -ldl
fi
"$BRCC" -Werror -o workload.c "$here/workload.br"
$CC $flags $BROOK_CFLAGS -I "$here" -c workload.c
$CC $flags -O1 $BROOK_CFLAGS -I "$SOURCE_DIR/runtime" -I "$SOURCE_DIR/brcc" -o sweep \
    "$here/sweep.c" "$here/trial.c" "$here/heap.c" workload.o "$runtime" $OPENCL_FLAGS ${driver:+"$driver"} -lm \
    $(sed -n 's/^WRAP([^,]*, \([a-z_]*\),.*/-Wl,--wrap=\1/p' "$here/heap.c")

sweep() {
    echo "== $BRT_RUNTIME: $*"
    ./sweep "$@" >counts
    cat counts
    [ "$1" = none ] || grep -qv ' 0 reported' counts || fail "no fault was reported"
}

export BRT_RUNTIME=cpu
sweep heap

if [ -z "$driver" ] || [ ! -f /etc/OpenCL/vendors/pocl.icd ]; then
    [ -z "${CI:-}" ] || fail "PoCL is missing"
    skip "the rest needs PoCL"
fi
for call in $(nm -u "$runtime" | grep -ow 'cl[A-Z][A-Za-z]*' | grep -v clGetPlatform); do
    grep -qF "X($call)" "$here/driver.c" || fail "the driver lacks $call"
done
mkdir vendors
unset BRT_DEVICE OCL_ICD_FILENAMES
export OCL_ICD_VENDORS="$SCRATCH/vendors/"
if present_targets | grep -qw ocl; then
    [ -z "${CI:-}" ] || fail "the ICD loader ignores OCL_ICD_VENDORS"
    skip "the rest needs an ICD loader that follows OCL_ICD_VENDORS"
fi
echo "$driver" >vendors/driver.icd
REAL_DRIVER=$(cat /etc/OpenCL/vendors/pocl.icd)
# The basic device runs commands on the calling thread, which is quicker for so many small ones.
export REAL_DRIVER POCL_DEVICES=basic BRT_RUNTIME=ocl
sweep driver
sweep heap

for program in faults/choice faults/limits faults/queue ocl/many_parameters; do
    "$BRCC" -I "$HARNESS" -o "${program#*/}.c" "$SOURCE_DIR/tests/runtime/$program.br"
    compile -I "$HARNESS" -I "$here" -o "${program#*/}" "${program#*/}.c" "$driver" $OPENCL_FLAGS
done
./queue

# Later versions of PoCL have another name for that device.
names_basic() {
    grep -qE 'basic|minimal' messages
}

# Beside a second device, the old one is passed over, even by a name that both have.
for old in LIMIT_VERSION=1.1 LIMIT_C_VERSION=1.1; do
    why="its driver is older than OpenCL 1.2"
    exits 1 env $old ./choice
    says "$why"
    exits 1 env $old POCL_DEVICES="basic pthread" BRT_DEVICE=0 ./choice
    says "$why"
    exits 1 env $old ./choice with its own queue
    says "$why"
    for wanted in "" -; do
        env $old POCL_DEVICES="basic pthread" BRT_DEVICE=$wanted ./choice >messages
        names_basic && fail "the old device was chosen: $(cat messages)"
    done
    env $old POCL_DEVICES="basic pthread" "$BRCC" --devices >messages
    says "BRT_DEVICE=0 (cannot be used: $why)"
    says "BRT_DEVICE=1 (default)"
done
LIMIT_VERSION=1.2 LIMIT_C_VERSION=1.2 ./choice >messages
names_basic || fail "the first device was passed over: $(cat messages)"

# Each group is a launch of its own.
export LIMIT_ITEMS=256
sweep none maps views fusion reductions tiled_loop compaction packing sorts scans
unset LIMIT_ITEMS
LIMIT_ARGUMENTS=1024 ./many_parameters

export LIMIT_GROUP=48 LIMIT_KERNEL_GROUP=20 LIMIT_LOCAL=32768
sweep none tiled_loop
unset LIMIT_KERNEL_GROUP

# With so little room for arguments, many launches spill them.
export LIMIT_LOCAL=1024 LIMIT_ARGUMENTS=96 LIMIT_BUFFER=5000000 LIMIT_PRECISION=1
sweep driver
# With this, four streams are pooled.
export LIMIT_ARGUMENTS=32
sweep driver maps fusion atomics
./limits
