# The fuzzer; doc/testing.md describes it. FUZZ_FLAGS holds the options of libFuzzer.

EXTRA_DIST += $(addprefix tests/brcc/fuzz/,brook.dict replay.sh with_header.seed)
fast_tests += tests/brcc/fuzz/replay.sh

fuzz_sources = tests/brcc/fuzz/mutator.c tests/brcc/fuzz/preprocessor.c tests/brcc/fuzz/target.c
not_fuzzed = %main.o %filter.o
fuzz_seeds = $(call find_files,tests/brcc/fuzz/*.seed tests/*/*.br tests/brcc/*/*.br \
	tests/runtime/*/*.br samples/*.br include/brook/*.brh)

# The same target, around brcc's own objects and without libFuzzer.
check_PROGRAMS += tests/brcc/fuzz/replay
tests_brcc_fuzz_replay_SOURCES = tests/brcc/fuzz/replay.c tests/brcc/fuzz/target.h $(fuzz_sources)
tests_brcc_fuzz_replay_CPPFLAGS = $(brcc_brcc_CPPFLAGS)
tests_brcc_fuzz_replay_DEPENDENCIES = $(filter-out $(not_fuzzed),$(brcc_brcc_OBJECTS)) brcc/libir.la
tests_brcc_fuzz_replay_LDADD = $(tests_brcc_fuzz_replay_DEPENDENCIES) -lm

FUZZ_CC = clang
# Tracing each comparison would take a third of the time, and those of words are traced anyway.
FUZZ_CFLAGS = -std=gnu11 -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
	-fno-sanitize-coverage=trace-cmp
FUZZ_FLAGS = -max_total_time=3600
fuzz_run = tests/brcc/fuzz/run
fuzzed_sources = $(brcc_brcc_SOURCES) $(brcc_libir_la_SOURCES)
fuzz_objects = $(addprefix $(fuzz_run)/,$(filter-out $(not_fuzzed),\
	$(addsuffix .o,$(basename $(filter %.c %.l %.y,$(fuzzed_sources) $(fuzz_sources))))))

$(fuzz_objects): $(fuzz_run)/%.o: %.c $(filter %.h %.def,$(fuzzed_sources)) | $(BUILT_SOURCES)
	$(AM_V_CC)$(MKDIR_P) $(@D) && \
	$(FUZZ_CC) $(FUZZ_CFLAGS) $(DEFS) -I. $(brcc_brcc_CPPFLAGS) -c -o $@ $<

$(fuzz_run)/fuzzer: $(fuzz_objects)
	$(AM_V_CCLD)$(FUZZ_CC) $(FUZZ_CFLAGS) -o $@ $^ -lm

.PHONY: fuzz
fuzz: $(fuzz_run)/fuzzer
	@$(MKDIR_P) $(fuzz_run)/corpus $(fuzz_run)/seeds
	@for seed in $(fuzz_seeds); do \
		cp -f $(srcdir)/$$seed $(fuzz_run)/seeds/$$(echo $$seed | tr / -) || exit; done
	cd $(fuzz_run) && ./fuzzer -dict=$(abs_srcdir)/tests/brcc/fuzz/brook.dict -max_len=4096 -timeout=10 \
		-entropic_scale_per_exec_time=1 -print_final_stats=1 $(FUZZ_FLAGS) corpus seeds

distclean-local:
	rm -rf $(fuzz_run)
