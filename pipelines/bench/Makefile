# Installs the peers, and prints our times beside theirs. JOBS picks some; FULL=1 adds slow peers.
SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c
.DELETE_ON_ERROR:

BIN ?= $(abspath ../../build/bin)
PEERS ?= ../../build/peers

.PHONY: bench peers
bench: peers
	PATH="$(BIN):$$PATH" $(PEERS)/bin/python -B run.py $(if $(FULL),--full) $(JOBS)

peers: $(PEERS)/installed
$(PEERS)/installed: requirements.txt
	../need python3-venv libsuitesparse-dev libopenblas0-pthread time
	python3 -m venv $(PEERS)
	$(PEERS)/bin/pip install --quiet --disable-pip-version-check -r requirements.txt
	@# Its tabular agents need none of its dependencies, which include PyTorch.
	$(PEERS)/bin/pip install --quiet --disable-pip-version-check --no-deps mushroom-rl==1.10.2
	touch $@
