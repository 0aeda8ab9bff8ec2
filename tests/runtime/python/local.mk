# The Python package, which pip installs, and its tests. PYTHON names their interpreter.

EXTRA_DIST += runtime/python/pyproject.toml \
	$(call find_files,$(addprefix runtime/python/brook/*.,c py typed)) \
	$(call find_files,$(addprefix tests/runtime/python/*.,br py sh toml))
full_tier += tests/runtime/python/suite.sh
