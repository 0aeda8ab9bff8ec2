# The benchmark; doc/performance.md describes it. BENCH holds the arguments of tests/bench/run.

EXTRA_DIST += $(addprefix tests/bench/,run table.awk bench.h harness.c problems.c problems.h \
	brook.br ispc.c kernels.ispc openblas.c cuda.cu small_sizes.sh)
full_tier += tests/bench/small_sizes.sh

.PHONY: bench
bench: all
	@$(AM_TESTS_ENVIRONMENT) $(SHELL) $(srcdir)/tests/bench/run $(BENCH)
