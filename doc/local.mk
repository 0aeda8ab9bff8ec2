dist_doc_DATA = $(call find_files,doc/*.md doc/*.svg doc/*.png)

# The man pages are made of sections of the manual.
man_MANS = doc/man/brcc.1 doc/man/brook.7
EXTRA_DIST += doc/man/page.awk $(man_MANS:=.in)
CLEANFILES += $(man_MANS)

$(man_MANS): %: %.in doc/man/page.awk doc/brcc.md doc/runtime.md Makefile
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)version='$(VERSION)' docdir='$(docdir)' \
		$(AWK) -f $(srcdir)/doc/man/page.awk $(srcdir)/$@.in >$@.tmp && mv $@.tmp $@

editor_files = $(call find_files,doc/editors/vscode/*.json doc/editors/vim/*/*.vim doc/editors/vim/*/*/*.vim)
EXTRA_DIST += $(editor_files)

.PHONY: install-editors uninstall-editors
install-editors:
	$(AM_V_at)$(foreach file,$(editor_files:doc/%=%),\
		$(MKDIR_P) '$(DESTDIR)$(pkgdatadir)/$(dir $(file))' && \
		$(INSTALL_DATA) $(srcdir)/doc/$(file) '$(DESTDIR)$(pkgdatadir)/$(file)' &&) :

uninstall-editors:
	rm -f $(editor_files:doc/%='$(DESTDIR)$(pkgdatadir)/%')
	find '$(DESTDIR)$(pkgdatadir)/editors' -depth -type d -exec rmdir {} + 2>/dev/null || :
