# The tests; doc/testing.md describes them. Only a unit test needs a line here.

unit_tests =
unit_tests += tests/unit/runtime_cache
unit_tests += tests/unit/runtime_fusion
unit_tests += tests/unit/runtime_maps
unit_tests += tests/unit/runtime_memory
unit_tests += tests/unit/runtime_process
unit_tests += tests/unit/runtime_reductions
unit_tests += tests/unit/runtime_scans
unit_tests += tests/unit/runtime_sorts
unit_tests += tests/unit/runtime_streams
unit_tests += tests/unit/support_memory
unit_tests += tests/unit/support_operations
if HAVE_OPENCL
unit_tests += tests/unit/support_opencl
endif

# Unit tests and the harness's own program are built with automake's default flags.
AM_CPPFLAGS = -I$(srcdir)/runtime -I$(srcdir)/include $(CHECK_CFLAGS) $(OPENCL_CFLAGS)
LDADD = runtime/libruntime.la $(CHECK_LIBS) -lm

check_PROGRAMS += tests/harness/targets
tests_harness_targets_LDADD = $(OPENCL_LIBS)

if HAVE_CHECK
check_PROGRAMS += $(unit_tests)
built_unit_tests = $(unit_tests)
else
built_unit_tests = tests/harness/unit_tests_need_check.sh
endif

fast_tests = $(call find_files,tests/diagnostics/*.expected tests/package/*.sh)
full_tier = $(fast_tests) \
	$(call find_files,tests/faults/sweep.sh tests/driver/*.sh tests/callers/*.br tests/host/*.br) \
	$(call find_files,tests/programs/*.br samples/*.br README.md doc/*.md tests/doc/*.sh)
quick_tier = $(fast_tests) $(call find_files,$(quick_programs))
quick_programs = tests/callers/*.br tests/programs/vout.br tests/programs/blocked_loops.br \
	samples/saxpy.br samples/sum.br tests/programs/structs.br tests/host/*.br \
	tests/programs/aliasing.br tests/programs/control_flow.br tests/programs/error*.br \
	tests/programs/gathers.br tests/programs/integers.br \
	tests/programs/reduce_streams.br tests/programs/resize.br

TIER = full
TESTS = $(built_unit_tests) @TIER_TESTS@

harness = $(abs_srcdir)/tests/harness
TEST_EXTENSIONS = .br .expected .md .sh
# A diagnostic test has a .br too, and make tries suffixes in order.
SUFFIXES = .expected
LOG_COMPILER = $(SHELL) $(harness)/run unit
BR_LOG_COMPILER = $(SHELL) $(harness)/run program
BR_LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/tap-driver.sh
EXPECTED_LOG_COMPILER = $(SHELL) $(harness)/run diagnostic
MD_LOG_COMPILER = $(SHELL) $(harness)/run page
SH_LOG_COMPILER = $(SHELL) $(harness)/run script

AM_TESTS_ENVIRONMENT = export \
	BRCC='$(BRCC)' CC='$(strip $(CC) $(SANITIZER_CFLAGS))' \
	CXX='$(if $(CXX),$(strip $(CXX) $(SANITIZER_CFLAGS)))' \
	OPENCL_FLAGS='$(strip $(OPENCL_CFLAGS) $(OPENCL_LIBS))' \
	PNG_FLAGS='$(strip $(PNG_CFLAGS) $(PNG_LIBS))' FFTW_FLAGS='$(strip $(FFTW_CFLAGS) $(FFTW_LIBS))' \
	BROOK_CFLAGS='$(BROOK_CFLAGS)' BROOK_LIBS='$(BROOK_LIBS)' \
	SOURCE_DIR='$(abs_srcdir)' BUILD_DIR='$(abs_builddir)' \
	TARGETS='$(TARGETS)' EMULATOR='$(EMULATOR)';

# Oclgrind cannot run the 33-bit integers that its own optimiser makes of control_flow.br.
simulated_tests = $(filter-out %/control_flow.br,$(filter %.br,$(quick_tier))) tests/faults/race.sh \
	$(addprefix tests/programs/,atomics.br float_sums.br many_parameters.br reduce_scalars.br \
		scans.br scatter_owners.br scatter_updates.br sort.br)
.PHONY: check-oclgrind
check-oclgrind: all tests/harness/targets$(EXEEXT)
	$(MAKE) check-TESTS check_PROGRAMS= TARGETS=oclgrind TESTS="$(simulated_tests)"

# Mesa's driver, as a second opinion beside PoCL.
rusticl_programs = aliasing atomics blocked_loops copy_and_fill denormals domains driver_traps \
	fused_sums fusion fusion_shapes gathers indexed_ops lengths many_parameters positions \
	reduce_scalars reduce_streams resize scans scatter scatter_updates signals sort stencils \
	threads vout wide_elements
.PHONY: check-rusticl
check-rusticl: all tests/harness/targets$(EXEEXT)
	unset BRT_DEVICE; OCL_ICD_VENDORS=libRusticlOpenCL.so.1 RUSTICL_ENABLE=llvmpipe \
		$(MAKE) check-TESTS check_PROGRAMS= TARGETS=ocl \
		TESTS="$(rusticl_programs:%=tests/programs/%.br)"

# For --enable-sanitizers=thread. It builds no brcc, so BRCC must name one. On OpenCL, only the
# tests with threads of their own are run.
runtime_units = $(filter tests/unit/runtime_%,$(unit_tests))
threaded_units = tests/unit/runtime_memory tests/unit/runtime_process
.PHONY: check-threads
check-threads: runtime/libbrook.la tests/harness/targets$(EXEEXT) $(runtime_units)
	$(MAKE) check-TESTS check_PROGRAMS= TARGETS="baseline ocl" \
		TESTS="$(threaded_units) tests/programs/threads.br tests/programs/released.br"
	CK_RUN_CASE=cpu $(MAKE) check-TESTS check_PROGRAMS= \
		TESTS="$(filter-out $(threaded_units),$(runtime_units))"

clean-local:
	rm -rf tests/scratch

EXTRA_DIST += $(call find_files,tests/unit/*.h tests/unit/*.cl) \
	$(addprefix tests/harness/,run functions.sh expect.h leaks.supp) \
	tests/harness/unit_tests_need_check.sh \
	$(filter-out %.log %.trs,$(call find_files,$(test_folders:%=tests/%/*)))
test_folders = callers diagnostics doc driver faults host package programs
