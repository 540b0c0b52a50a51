# The benchmark of costs that could grow too fast.

COST_CASES := $(BUILD)/benchmarks/cost_cases

.PHONY: benchmark-costs
benchmark-costs: programs $(COST_CASES)/host $(COST_CASES)/guest.image ## show how five costs grow at ten times the size
	PNACL_BUILD=$(abspath $(BUILD)) $(PYTHON) -B -m benchmarks.costs

$(COST_CASES)/host: LIBRARIES = $(RUNTIME_LIBRARIES)
$(COST_CASES)/host: $(BUILD)/objects/benchmarks/cost_cases/host.o $(BUILD)/lib/libpnacl.a
	$(link)

$(COST_CASES)/guest.image: benchmarks/cost_cases/guest.c $(BUILD)/bin/pnacl-translate | programs sdk-c
	@mkdir -p $(@D)
	$(BUILD)/bin/pnacl-cc -O2 $< -o $(@D)/guest.pexe
	$(BUILD)/bin/pnacl-translate $(@D)/guest.pexe -o $@

$(BUILD)/tidy/benchmarks/cost_cases/guest.c.stamp: TIDY_FLAGS = $(GUEST_TIDY_FLAGS)
$(BUILD)/tidy/benchmarks/cost_cases/guest.c.stamp: | sdk-c
