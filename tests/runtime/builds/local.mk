# `make installcheck` runs each script here, with the installed files alone.

install_checks = $(patsubst %.sh,%.check,$(call find_files,tests/runtime/builds/*.sh))
installcheck-local: $(install_checks)

tests/runtime/builds/%.check:
	@$(MKDIR_P) $(@D); $(AM_TESTS_ENVIRONMENT) \
	BINDIR='$(bindir)' LIBDIR='$(libdir)' PKG_CONFIG_PATH='$(pkgconfigdir)' \
	ACLOCAL_DIR='$(aclocaldir)' CMAKE_DIR='$(cmakedir)' \
	$(SH_LOG_COMPILER) $(srcdir)/$(@:.check=.sh) >$(@:.check=.log) 2>&1; \
	case $$? in 0) echo 'PASS: $(@:.check=.sh)' ;; 77) echo 'SKIP: $(@:.check=.sh)' ;; \
	*) cat $(@:.check=.log); echo 'FAIL: $(@:.check=.sh)'; exit 1 ;; esac

CLEANFILES += $(install_checks:.check=.log)
EXTRA_DIST += $(call find_files,$(addprefix tests/runtime/builds/,common *.sh project/*.* project/*/*))
