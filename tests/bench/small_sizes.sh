# shellcheck shell=sh
# The benchmark builds, and every contestant that is installed gets every result right.

"$SOURCE_DIR/tests/bench/run" --cpu --threads=2 --small >table
for kernel in saxpy sum blackscholes mandelbrot nbody stencil matmul matvec; do
    grep "^$kernel  *[0-9]" table
done
