# Long runs of tests/translator/test_differential.py. Set SEEDS=FIRST-LAST to choose the programs.

.PHONY: test-random test-baseline test-random-x86-32 test-csmith

# Three workers to a processor, because a random module sleeps while the JIT compiles it.
differential = PNACL_BUILD=$(abspath $(BUILD)) PNACL_SEEDS=$(or $(SEEDS),$2) \
    $(PYTHON) -m pytest -n $$((3 * $(shell nproc))) tests/translator/test_differential.py::$1

test-random: programs ## compare the levels and the JIT on 20,000 random modules
	$(call differential,test_random_module,1-20000)

test-baseline: programs ## compare the baseline compiler with -O2 on 20,000 random modules
	$(call differential,test_baseline_on_random_module,1-20000)

test-random-x86-32: export PNACL_TARGETS := x86-32
test-random-x86-32: programs cross-x86-32 ## compare x86-32 with x86-64 on 2,000 random modules
	$(call differential,test_pack_of_random_modules,1-2000)

# Some never end, so it takes more seeds than programs.
test-csmith: test-inputs ## compare 2,000 Csmith programs with their native builds
	$(call differential,test_csmith_program,1-2200)
