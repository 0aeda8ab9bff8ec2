# shellcheck shell=sh
# The benchmark builds, every contestant that is installed gets every result right, and the reports
# do their sums.

bench=$SOURCE_DIR/tests/bench
rows='saxpy sum dot blackscholes mandelbrot nbody stencil matmul matvec minplus transposed
convolution kmeans streamRead streamWrite tiny saxpy-odd sum-odd matmul-odd tenfold
scan scan-medium scan-rows streamCopy streamFill sort sortby sort-small histogram
transpose argmin convlayer grey lbm spmv batched dgemm tridiagonal filter montecarlo'
# shellcheck disable=SC2086
"$bench/run" --cpu --threads=2 --small $rows >table
for row in $rows; do
    grep "^$row  *[0-9]" table
done

SAMPLES=saxpy "$bench/run" --cpu --small applications | grep '^saxpy  *100003  *[0-9]'

cat >results <<END
table speed R&D's <CPU>
sum Brook 2 50 GB/s
sum ISPC:narrow 5 20 GB/s
sum ISPC:wide 4 25 GB/s
table suite Everyday
grey Brook 1 8 GB/s
grey C 8 1 GB/s
grey ISPC 4 2 GB/s
lbm Brook 16 1 GB/s
lbm C 9 1.7778 GB/s
spmv Brook 1 1 GB/s
table cost Memory
dot 110 MiB 100
table times Applications
fft 64 3 1 thread
fft 64 0.5 GPU
FFTW 64 2 1 thread
END
"$bench/report" markdown results >tables.md
grep -F '| 2.00 ms | 50.0 GB/s | ISPC | 4.00 ms | 2.00 |' tables.md
grep -F 'Geometric mean of 2 ratios: 1.50' tables.md
grep -F '| 110 MiB | 100 MiB | 1.10 |' tables.md
grep -F '| row | size | 1 thread | GPU |' tables.md
grep -F '| 64 | 3.00 ms | 500 us |' tables.md
grep -F '| 64 | 2.00 ms | - |' tables.md
"$bench/report" svg results >chart.svg
grep -F "R&amp;D's &lt;CPU>" chart.svg
grep -F '>2.00<' chart.svg
grep -F '>1.50<' chart.svg
