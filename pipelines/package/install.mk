# install, uninstall and dist. The top Makefile includes this.
PREFIX ?= /usr/local

.PHONY: install uninstall dist
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export DESTDIR := $(DESTDIR)
install: export PROGRAM_PREFIX := $(PROGRAM_PREFIX)

all: $(BUILD)/bin/wander
$(BUILD)/bin/wander:
	@mkdir -p $(@D) && ln -sfr pipelines/package/wander $@

install: all
	@pipelines/package/install $(TOOLS)

uninstall:
	@pipelines/package/install --remove

dist:
	@pipelines/package/dist wander-$(VERSION)
