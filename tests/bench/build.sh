# shellcheck shell=sh
# The part of `run` that builds the contestants, in the current folder: ./brook and ./everyday
# in Brook, and the peers in cpu/ and gpu/.
# shellcheck disable=SC2086,SC2154 # Flags are split on purpose, and `run` sets the variables.

# link PROGRAM ARGUMENT...
link() {
    program=$1
    shift
    $CC -O2 -I"$source_dir" -o "$program" $harness "$@" -lm -pthread
}

# Builds run side by side.
start() {
    "$@" &
    builders="$builders $!"
}

# build_brook PROGRAM SOURCE
build_brook() {
    "$BRCC" -I"$source_dir" -o "$1.c" "$source_dir/$2"
    link "$1" -I"$source_dir/everyday" $BROOK_CFLAGS "$1.c" $BROOK_LIBS
}

# Linking with -ffast-math would change the harness's arithmetic too.
build_tuned_c() {
    $CC -O3 -ffast-math $c_target -I"$source_dir" -c "$source_dir/everyday/tuned.c"
    link cpu/C tuned.o
}

# The names of the AVX-512 targets differ between releases, so each is probed.
build_ispc_target() {
    mkdir "$1"
    "$ISPC" --target="$1" probe.ispc -o "$1/probe.o" >/dev/null 2>&1 || return 0
    "$ISPC" -O3 --pic --wno-perf --target="$1" "$source_dir/kernels.ispc" \
        -o "$1/kernels.o" -h "$1/kernels_ispc.h"
    link "cpu/ISPC:$1" -fopenmp -I"$1" -DTARGET="\"$1\"" "$source_dir/ispc.c" "$1/kernels.o" ||
        note 'ISPC needs a C compiler with OpenMP: skipped.'
}

build_cpu_peers() {
    start link cpu/memcpy "$source_dir/memcpy.c"
    start link cpu/loop "$source_dir/loop.c"
    ! wants $everyday_rows || start build_tuned_c
    if flags=$(pkg-config --cflags --libs openblas 2>/dev/null); then
        start link cpu/OpenBLAS "$source_dir/openblas.c" $flags
    else
        note 'No OpenBLAS: skipped.'
    fi
    if [ -z "$CXX" ]; then
        note 'No C++ compiler: STL skipped.'
    elif wants $sort_rows; then
        start $CXX -O2 -o cpu/STL "$source_dir/stl.cpp" $harness -pthread
    fi
    wants $kernel_rows argmin || return 0
    have "$ISPC" || { note 'No ispc in PATH or ISPC: skipped.' && return; }
    echo 'export void probe() {}' >probe.ispc
    for target in $ispc_targets; do
        start build_ispc_target "$target"
    done
}

# build_cuda PROGRAM ARGUMENT...
build_cuda() {
    "$NVCC" -O3 -std=c++17 -arch=native -I"$source_dir" -o "$@" $harness -lcublas
}

build_cudnn() {
    echo '#include <cudnn.h>' >probe.cu
    "$NVCC" -E probe.cu >/dev/null 2>&1 || { note 'No cuDNN: skipped.' && return; }
    build_cuda gpu/cudnn "$source_dir/everyday/cudnn.cu" -lcudnn
}

build_gpu_peers() {
    [ -n "${BRT_DEVICE:-}" ] || start link gpu/opencl "$source_dir/opencl.c" $OPENCL_FLAGS
    { have "$NVCC" && nvidia_gpu >/dev/null; } ||
        { note 'No nvcc, or no NVIDIA GPU: CUDA peers skipped.' && return; }
    ! wants $speed_rows || start build_cuda gpu/cuda "$source_dir/cuda.cu"
    ! wants $everyday_rows || start build_cuda gpu/everyday "$source_dir/everyday/cuda.cu" -lcusparse
    ! wants convlayer || start build_cudnn
}

build() {
    builders='' harness=''
    mkdir cpu gpu
    for part in harness arrays bytes keys problems timer everyday/data everyday/problems; do
        object=$(echo $part | tr / -).o
        $CC -O2 -D_GNU_SOURCE -I"$source_dir" -c -o "$object" "$source_dir/$part.c"
        harness="$harness $object"
    done
    ! wants $speed_rows memory scaling || start build_brook brook brook.br
    ! wants $everyday_rows || start build_brook everyday everyday/brook.br
    ! among cpu $devices || build_cpu_peers
    ! among gpu $devices || build_gpu_peers
    for builder in $builders; do
        wait "$builder" || status=1
    done
    return $status
}
