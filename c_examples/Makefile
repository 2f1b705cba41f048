# `make run` builds the archive with Cargo, then builds and runs every program in this folder.
#
#   ARCHIVE=path   link that archive instead of building one
#   BUILD=folder   where the programs go
#   RUNNER=command what to run them under, such as valgrind

CARGO ?= cargo
CARGO_TARGET_DIR ?= ../target
BUILD ?= build
CFLAGS ?= -O2
CXXFLAGS ?= -O2
WARNINGS := -Wall -Wextra -pedantic
LDLIBS += -lpthread -ldl -lm

C_PROGRAMS := $(patsubst %.c,$(BUILD)/%_c,$(wildcard *.c))
CXX_PROGRAMS := $(patsubst %.cpp,$(BUILD)/%_cpp,$(wildcard *.cpp))
PROGRAMS := $(C_PROGRAMS) $(CXX_PROGRAMS)
HEADERS := $(wildcard *.h ../include/*.h ../include/*.hpp ../include/*/*.h* ../include/*/*/*)

.PHONY: all run clean FORCE
all: $(PROGRAMS)

run: $(PROGRAMS)
	@set -e; for program in $(PROGRAMS); do echo "== $$program"; $(RUNNER) $$program; done

ifndef ARCHIVE
ARCHIVE := $(CARGO_TARGET_DIR)/release/libquatkern.a
# Cargo knows what is out of date.
$(ARCHIVE): FORCE
	$(CARGO) build --release --lib --manifest-path ../Cargo.toml --target-dir $(CARGO_TARGET_DIR)
endif

$(BUILD)/%_c: %.c $(ARCHIVE) $(HEADERS) | $(BUILD)
	$(CC) -std=c99 $(WARNINGS) $(CFLAGS) -I../include $< $(ARCHIVE) $(LDFLAGS) $(LDLIBS) -o $@

$(BUILD)/%_cpp: %.cpp $(ARCHIVE) $(HEADERS) | $(BUILD)
	$(CXX) -std=c++17 $(WARNINGS) $(CXXFLAGS) -I../include $< $(ARCHIVE) $(LDFLAGS) $(LDLIBS) -o $@

$(BUILD):
	mkdir -p $@

clean:
	rm -f $(PROGRAMS)
