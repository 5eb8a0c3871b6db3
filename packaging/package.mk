# Installing seam, and its tarball and Debian package.
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/seam
BASH_COMPLETION_DIR ?= $(DATADIR)/bash-completion/completions
ZSH_COMPLETION_DIR ?= $(DATADIR)/zsh/site-functions

VERSION = $(shell sed -n 's/.*define SEAM_VERSION "\(.*\)"/\1/p' src/cli/commands.c)
RELEASE = seam-$(VERSION)
DEB_DIR ?= $(BUILD)
DEB_WORK = $(abspath $(DEB_DIR))/deb-work

# Everything that is installed. It calls $(1) with a mode, a folder, files, and for a single file perhaps a new name.
define EACH_INSTALLED
$(call $(1),755,$(BINDIR),$(BUILD)/seam packaging/slurm/seam-slurm)
$(call $(1),644,$(MANDIR)/man1,$(wildcard man/*.1))
$(call $(1),644,$(MANDIR)/man5,$(wildcard man/*.5))
$(call $(1),644,$(MANDIR)/man7,$(wildcard man/*.7))
$(call $(1),644,$(DATADIR)/seam/schemas,$(wildcard schemas/*))
$(call $(1),644,$(DOCDIR),README.md)
$(call $(1),644,$(DOCDIR)/docs,$(wildcard docs/*))
$(call $(1),644,$(DOCDIR)/samples,$(wildcard samples/*))
$(call $(1),644,$(BASH_COMPLETION_DIR),packaging/completions/seam.bash,seam)
$(call $(1),644,$(ZSH_COMPLETION_DIR),packaging/completions/_seam)
endef
# Only bash expands the tilde of PREFIX=~/.local, and none does within quotes.
untilde = $(subst <>,,$(subst <>~/,$(HOME)/,<>$(1)))
placed = $(call untilde,$(DESTDIR))$(call untilde,$(1))
put_files = $(call show,INSTALL,$(call placed,$(2))) install -D -m $(1) $(3) $(if $(4),"$(call placed,$(2))/$(4)",-t "$(call placed,$(2))")
remove_files = rm -f $(foreach name,$(or $(4),$(notdir $(3))),"$(call placed,$(2))/$(name)")

.PHONY: install uninstall dist deb
install: all
	$(call EACH_INSTALLED,put_files)

# Folders that other programs use too, such as bin, stay.
uninstall:
	$(call EACH_INSTALLED,remove_files)
	for folder in "$(call placed,$(DATADIR))"/seam/schemas "$(call placed,$(DATADIR))"/seam \
		$(foreach within,/docs /samples /,"$(call placed,$(DOCDIR))"$(within)); do \
		[ ! -d "$$folder" ] || rmdir --ignore-fail-on-non-empty "$$folder"; done

# The last commit, whose time every file gets.
dist:
	@mkdir -p $(BUILD)
	git --git-dir=.git -c tar.umask=022 archive --prefix=$(RELEASE)/ -o $(BUILD)/$(RELEASE).tar HEAD
	$(call show,TAR,$(BUILD)/$(RELEASE).tar.gz) gzip -9nf $(BUILD)/$(RELEASE).tar

deb: all
	rm -rf "$(DEB_WORK)"
	$(MAKE) -o all install DESTDIR="$(DEB_WORK)/debian/seam" PREFIX=/usr ZSH_COMPLETION_DIR=/usr/share/zsh/vendor-completions
	packaging/debian/make-deb "$(DEB_WORK)" $(VERSION) "$(abspath $(DEB_DIR))"
