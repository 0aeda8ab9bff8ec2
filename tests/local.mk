# The tests; doc/testing.md describes them. Only a unit test needs a line here.

unit_tests =
unit_tests += tests/runtime/unit/cache
unit_tests += tests/runtime/unit/fusion
unit_tests += tests/runtime/unit/maps
unit_tests += tests/runtime/unit/memory
unit_tests += tests/runtime/unit/process
unit_tests += tests/runtime/unit/reductions
unit_tests += tests/runtime/unit/scans
unit_tests += tests/runtime/unit/sorts
unit_tests += tests/runtime/unit/streams
unit_tests += tests/include/unit/memory
unit_tests += tests/include/unit/operations
if HAVE_OPENCL
unit_tests += tests/include/unit/opencl
endif

# Unit tests and the harness's own program are built with automake's default flags.
AM_CPPFLAGS = -I$(srcdir)/runtime -I$(srcdir)/brcc -I$(srcdir)/include $(CHECK_CFLAGS) $(OPENCL_CFLAGS)
LDADD = runtime/libruntime.la $(CHECK_LIBS) -lm

check_PROGRAMS += tests/harness/targets
tests_harness_targets_LDADD = $(OPENCL_LIBS)

check_PROGRAMS += tests/harness/apply
tests_harness_apply_CPPFLAGS = $(brcc_brcc_CPPFLAGS)
tests_harness_apply_DEPENDENCIES = $(filter brcc/passes/% brcc/schedule/% brcc/simd/%,$(brcc_brcc_OBJECTS)) brcc/libir.la
tests_harness_apply_LDADD = $(tests_harness_apply_DEPENDENCIES) -lm

if HAVE_CHECK
check_PROGRAMS += $(unit_tests)
built_unit_tests = $(unit_tests)
else
built_unit_tests = tests/harness/unit_tests_need_check.sh
endif

# The folders in which each .br is a program that checks itself, and each .sh a test.
test_folders = $(addprefix tests/brcc/,driver emit host ir lower passes schedule simd source) \
	$(addprefix tests/runtime/,calls core cpu gpu ocl) tests/include tests/samples
# $(call programs,NAMES): those programs, in whichever folder.
programs = $(call find_files,$(foreach name,$1,$(test_folders:%=%/$(name).br)))

fast_tests = $(call find_files,tests/brcc/diagnostics/*.expected tests/brcc/*/*.ir tests/package/*.sh)
full_tier = $(fast_tests) $(call find_files,tests/runtime/faults/sweep.sh $(test_folders:%=%/*.sh)) \
	$(call programs,*) $(call find_files,samples/*.br README.md doc/*.md tests/doc/*.sh)
quick_tier = $(fast_tests) $(call programs,$(quick_programs)) \
	$(call find_files,tests/brcc/host/*.br samples/saxpy.br samples/sum.br)
quick_programs = aliasing shared_loops brookgpu brookplus c_api control_flow error* gathers \
	integers interop reduce_streams resize structs vout

TIER = full
TESTS = $(built_unit_tests) @TIER_TESTS@

harness = $(abs_srcdir)/tests/harness
TEST_EXTENSIONS = .br .expected .ir .md .sh
# A diagnostic test has a .br too, and make tries suffixes in order.
SUFFIXES = .expected
LOG_COMPILER = $(SHELL) $(harness)/run unit
BR_LOG_COMPILER = $(SHELL) $(harness)/run program
BR_LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/tap-driver.sh
EXPECTED_LOG_COMPILER = $(SHELL) $(harness)/run diagnostic
IR_LOG_COMPILER = $(SHELL) $(harness)/run pass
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
simulated_tests = $(filter-out %/control_flow.br,$(filter %.br,$(quick_tier))) \
	tests/runtime/faults/race.sh $(call programs,$(simulated_programs))
simulated_programs = atomics exchange float_sums many_parameters packs reduce_scalars scans \
	scatter_owners scatter_updates sort spread tiles vout_one_pass
.PHONY: check-oclgrind
check-oclgrind: all tests/harness/targets$(EXEEXT)
	$(MAKE) check-TESTS check_PROGRAMS= TARGETS=oclgrind TESTS="$(simulated_tests)"

# Mesa's driver, as a second opinion beside PoCL.
rusticl_programs = aliasing atomics shared_loops copy_and_fill denormals domains driver_traps \
	fused_sums fusion fusion_shapes gathers indexed_ops lengths many_parameters positions \
	reduce_scalars reduce_streams resize scans scatter scatter_updates signals sort stencils \
	threads vout wide_elements exchange packs tiles
.PHONY: check-rusticl
check-rusticl: all tests/harness/targets$(EXEEXT)
	unset BRT_DEVICE; OCL_ICD_VENDORS=libRusticlOpenCL.so.1 RUSTICL_ENABLE=llvmpipe \
		$(MAKE) check-TESTS check_PROGRAMS= TARGETS=ocl \
		TESTS="$(call programs,$(rusticl_programs))"

# Schedules depend on the device, so here PoCL poses as a large GPU.
large_gpu = tests/harness/large_gpu.so
large_gpu_programs = atomics exchange packs reduce_streams scans spread tiles vout_one_pass
CLEANFILES += $(large_gpu)
$(large_gpu): tests/harness/large_gpu.c tests/harness/targets$(EXEEXT)
	$(AM_V_CCLD)$(CC) -D_GNU_SOURCE -include config.h $(OPENCL_CFLAGS) $(CFLAGS) -shared -fPIC \
		-o $@ $< -ldl
.PHONY: check-large-gpu
check-large-gpu: all $(large_gpu)
	LD_PRELOAD=$(abs_builddir)/$(large_gpu) $(MAKE) check-TESTS check_PROGRAMS= TARGETS=ocl \
		TESTS="tests/random/quick.sh $(call programs,$(large_gpu_programs))"

# For --enable-sanitizers=thread. It builds no brcc, so BRCC must name one. On OpenCL, only the
# tests with threads of their own are run.
runtime_units = $(filter tests/runtime/unit/%,$(unit_tests))
threaded_units = tests/runtime/unit/memory tests/runtime/unit/process
.PHONY: check-threads
check-threads: runtime/libbrook.la tests/harness/targets$(EXEEXT) $(runtime_units)
	$(MAKE) check-TESTS check_PROGRAMS= TARGETS="baseline ocl" \
		TESTS="$(threaded_units) $(call programs,threads released)"
	CK_RUN_CASE=cpu $(MAKE) check-TESTS check_PROGRAMS= \
		TESTS="$(filter-out $(threaded_units),$(runtime_units))"

clean-local:
	rm -rf tests/scratch

EXTRA_DIST += $(call find_files,tests/*/unit/*.h tests/harness/*.sh) \
	$(addprefix tests/harness/,run expect.h large_gpu.c leaks.supp) \
	$(filter-out %.log %.trs %/unit,$(call find_files,$(addsuffix /*,$(shipped_folders))))
shipped_folders = $(test_folders) $(addprefix tests/,brcc/diagnostics doc package runtime/faults)
