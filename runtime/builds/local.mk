# What users' builds find Brook with; doc/building.md describes them.

aclocaldir = $(datadir)/aclocal
cmakedir = $(libdir)/cmake/Brook

dist_pkgdata_DATA = runtime/builds/brook.mk
dist_aclocal_DATA = runtime/builds/brook.m4
dist_cmake_DATA = runtime/builds/BrookTranslate.cmake
cmake_files = BrookConfig.cmake BrookConfigVersion.cmake
EXTRA_DIST += $(patsubst %,runtime/builds/%.in,brook.pc $(cmake_files))

# Programs get the library's folder as their run path, unless it is one of the system's own.
# /usr/local/lib is not: the loader knows of a new library there only after ldconfig.
system_libdirs = /lib /lib64 /usr/lib /usr/lib64 /usr/lib/%-linux-gnu
rpath_flag = -Wl,-rpath,$${libdir}
rpath = $(if $(STATIC_ONLY_LIBS)$(filter $(system_libdirs),$(libdir)),,$(rpath_flag))

template_variables = prefix bindir includedir libdir pkgdatadir cmakedir rpath \
	brcc_name VERSION PRIVATE_LIBS STATIC_ONLY_LIBS

# $(call install_template,FILE,FOLDER,QUOTE) fills in FILE.in as it installs, so that
# `make install prefix=...` gives true paths. The function QUOTE gets each name and its value.
install_template = $(MKDIR_P) '$(DESTDIR)$2' && $(SED) $(foreach name,$(template_variables),\
	-e 's|@$(name)@|$(call $3,$(name),$(subst &,\&,$($(name))))|') \
	$(srcdir)/runtime/builds/$1.in >'$(DESTDIR)$2/$1' && chmod 644 '$(DESTDIR)$2/$1'
as_it_is = $2
# With these escapes a folder is one word to pkg-config, to the shell and to make.
as_one_word = $(if $(filter prefix %dir,$1),$(subst $() ,\\ ,$2),$2)

.PHONY: install-templates uninstall-templates
install-templates:
	$(AM_V_at)$(call install_template,brook.pc,$(pkgconfigdir),as_one_word)
	$(AM_V_at)$(foreach file,$(cmake_files),\
		$(call install_template,$(file),$(cmakedir),as_it_is) &&) :

uninstall-templates:
	rm -f '$(DESTDIR)$(pkgconfigdir)/brook.pc' $(cmake_files:%='$(DESTDIR)$(cmakedir)/%')
