# Random programs; doc/testing.md describes them. RANDOM_FLAGS holds the options of main.py.

EXTRA_DIST += $(call find_files,$(addprefix tests/random/*.,c h py sh toml))
full_tier += tests/random/quick.sh

.PHONY: random
random: all tests/harness/targets$(EXEEXT)
	@$(AM_TESTS_ENVIRONMENT) python3 -B $(srcdir)/tests/random/main.py \
		--targets="$${TARGETS:-$$(tests/harness/targets)}" $(RANDOM_FLAGS)
