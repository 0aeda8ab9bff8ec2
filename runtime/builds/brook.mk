# Rules that make foo.c from foo.br, for GNU make and Automake; the manual's building.md describes
# them. The names in lower case are private.

PKG_CONFIG ?= pkg-config
ifndef BRCC
BRCC := $(shell $(PKG_CONFIG) --variable=brcc brook)
endif
ifndef BROOK_LIBS
BROOK_CFLAGS := $(shell $(PKG_CONFIG) --cflags brook)
BROOK_LIBS := $(shell $(PKG_CONFIG) --libs brook)
endif

# Unoptimised kernels are many times slower.
CFLAGS ?= -O2

# Set for each target, so that neither a later assignment nor the command line drops them.
%: private override CPPFLAGS += $(BROOK_CFLAGS)
%: private override $(if $(brook_in_automake),LIBS,LDLIBS) += $(BROOK_LIBS)

# The rules below must not become the default goal.
brook_goal := $(.DEFAULT_GOAL)

# Nothing lists the Brook files, so their dependencies are kept in one folder.
brook_rules = .brook
-include $(wildcard $(brook_rules)/*.d)

brook_cflags = $(CFLAGS) $(CPPFLAGS) $(TARGET_ARCH)

.PRECIOUS: %.c
%.c: %.br
	@mkdir -p $(brook_rules) $(@D)
	$(AM_V_GEN)CC='$(CC)' $(BRCC) $(brook_options) $(BRCCFLAGS) \
		-MF $(brook_rules)/$(subst /,+,$@).d -o $@ $< --cflags $(brook_cflags)

ifdef brook_in_automake

# $(call brook_generated,TARGET,SUFFIX): those of its nodist sources that come from a .br file.
brook_generated = $(foreach file,$(filter %$2,$(nodist_$1_SOURCES)),\
	$(if $(wildcard $(srcdir)/$(basename $(file)).br),$(file)))
# $(call brook_flags_of,TARGET,VARIABLE)
brook_flags_of = $($(if $(filter undefined,$(origin $1_$2)),AM,$1)_$2) $($2)

brook_targets := $(patsubst nodist_%_SOURCES,%,$(filter nodist_%_SOURCES,$(.VARIABLES)))
brook_sources := $(sort $(foreach target,$(brook_targets),$(call brook_generated,$(target),.c)))
brook_headers := $(sort $(foreach target,$(brook_targets),$(call brook_generated,$(target),.h)))

define brook_target_rule
$(call brook_generated,$1,.c): brook_cflags = $$(DEFS) $$(DEFAULT_INCLUDES) $$(INCLUDES) \
	$$(call brook_flags_of,$1,CPPFLAGS) $$(call brook_flags_of,$1,CFLAGS)
endef
$(foreach target,$(brook_targets),$(eval $(call brook_target_rule,$(target))))

$(brook_headers:.h=.c): brook_options = --header
$(brook_headers): %.h: %.c
	@test -f $@ || { rm -f $< && $(MAKE) $(AM_MAKEFLAGS) $<; }

# Until an object has been compiled once, nothing knows which headers it includes.
$(sort $(foreach objects,$(filter %_OBJECTS,$(.VARIABLES)),$($(objects)))): | $(brook_headers)

EXTRA_DIST += $(brook_sources:.c=.br)

.PHONY: brook-clean
clean-am: brook-clean
brook-clean:
	rm -rf $(brook_rules) $(brook_sources) $(brook_headers)

endif

.DEFAULT_GOAL := $(brook_goal)
