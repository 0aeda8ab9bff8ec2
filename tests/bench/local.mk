# The benchmark; doc/performance.md describes it. BENCH holds the arguments of tests/bench/run.

EXTRA_DIST += tests/bench/run tests/bench/report \
	$(call find_files,$(addprefix tests/bench/*.,awk br c cpp cu cuh h ispc py sh toml)) \
	$(call find_files,$(addprefix tests/bench/everyday/*.,br c cu h))
full_tier += tests/bench/small_sizes.sh

.PHONY: bench
bench: all
	@$(AM_TESTS_ENVIRONMENT) OPENCL_FLAGS='$(OPENCL_CFLAGS) $(OPENCL_LIBS)' \
		$(SHELL) $(srcdir)/tests/bench/run $(BENCH)
