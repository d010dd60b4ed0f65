# `make` builds the C library, and `make install` copies it to PREFIX. Only the first needs Cargo, so the second can
# run as root.

PREFIX ?= /usr/local
CARGO ?= cargo
CARGO_TARGET_DIR ?= ../../target

# Programs are linked with SHARED, and load LOADED. Except on macOS, that is the SONAME that build.rs gives.
ifeq ($(shell uname -s),Darwin)
SHARED := liblatkex_ffi.dylib
LOADED := $(SHARED)
else
SHARED := liblatkex_ffi.so
LOADED := $(SHARED).0
endif
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' ../../Cargo.toml)
BUILT := $(CARGO_TARGET_DIR)/release
ROOT := $(DESTDIR)$(PREFIX)
FOR_CMAKE := $(ROOT)/lib/cmake/latkex

.PHONY: build install uninstall

build:
	$(CARGO) build --release --package latkex-ffi --target-dir "$(CARGO_TARGET_DIR)"

install:
	@test -f "$(BUILT)/liblatkex_ffi.a" || { echo 'The library is not built yet: run make first.' >&2; exit 1; }
	install -d "$(ROOT)/include" "$(ROOT)/lib/pkgconfig" "$(FOR_CMAKE)"
	install -m 644 include/latkex.h "$(ROOT)/include"
	install -m 644 "$(BUILT)/liblatkex_ffi.a" "$(ROOT)/lib"
	install -m 644 "$(BUILT)/$(SHARED)" "$(ROOT)/lib/$(LOADED)"
	test $(SHARED) = $(LOADED) || ln -sf $(LOADED) "$(ROOT)/lib/$(SHARED)"
	sed 's/@VERSION@/$(VERSION)/' latkex.pc.in > "$(ROOT)/lib/pkgconfig/latkex.pc"
	install -m 644 cmake/latkexConfig.cmake "$(FOR_CMAKE)"
	sed 's/@VERSION@/$(VERSION)/' cmake/latkexConfigVersion.cmake.in > "$(FOR_CMAKE)/latkexConfigVersion.cmake"
	chmod 644 "$(ROOT)/lib/pkgconfig/latkex.pc" "$(FOR_CMAKE)/latkexConfigVersion.cmake"

uninstall:
	rm -f "$(FOR_CMAKE)/latkexConfig.cmake" "$(FOR_CMAKE)/latkexConfigVersion.cmake"
	rm -f "$(ROOT)/include/latkex.h" "$(ROOT)/lib/pkgconfig/latkex.pc"
	rm -f "$(ROOT)/lib/liblatkex_ffi.a" "$(ROOT)/lib/$(SHARED)" "$(ROOT)/lib/$(LOADED)"
