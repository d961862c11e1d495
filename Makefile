# Each target obtains what it needs by itself.
#   OPTIONS  build options, such as -Dgc_block_size=4096
#   T        narrows test, lint and format: `make test T=rts`, `make lint T=gc`
#   ARGS     arguments for run and bench
#   SECONDS, SEED  the length of soak, and what its random choices follow from
#   PREFIX   where install puts things
#   TARGET   what dist is for, such as aarch64-linux-gnu.2.27

export OPTIONS
PREFIX ?= /usr/local
SECONDS ?= 1200
SEED ?= 1
ZIG := scripts/zig

.PHONY: all run test soak bench lint format install dist clean

all:
	$(ZIG) build $(OPTIONS)

run:
	$(ZIG) build examples/fleet bin/acton-rts $(OPTIONS)
	rm -f zig-out/fleet.pb
	zig-out/examples/fleet --rts-telemetry-path zig-out/fleet.pb --rts-telemetry-period 0.1 $(ARGS)
	zig-out/bin/acton-rts report zig-out/fleet.pb

test:
	@scripts/test $(T)

soak:
	@SOAK_SECONDS=$(SECONDS) SOAK_SEED=$(SEED) scripts/test faults/test_soak.py::test_soak -s

bench:
	@python3 -m bench.run $(ARGS)

lint:
	@python3 scripts/lint.py $(T)

format:
	@python3 scripts/lint.py --fix $(T)

install:
	$(ZIG) build --prefix "$(patsubst ~/%,$(HOME)/%,$(PREFIX))" $(OPTIONS)

dist:
	@scripts/dist "$(TARGET)" $(OPTIONS)

clean:
	rm -rf zig-out .zig-cache .deps
