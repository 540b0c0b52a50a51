# Builds libc++.a, with libc++abi in it. make/sdk_cxx.mk runs this once the sources are unpacked.

.DELETE_ON_ERROR:

LEFT_OUT := libcxx/src/new libcxx/src/filesystem/int128_builtins libcxxabi/src/cxa_noexception \
            libcxxabi/src/cxa_personality
FOLDERS := libcxx/src libcxx/src/ryu libcxx/src/filesystem libcxxabi/src
FILES := $(patsubst $(SOURCE)/%.cpp,%,$(wildcard $(FOLDERS:%=$(SOURCE)/%/*.cpp)))
LLVM_OBJECTS := $(patsubst %,$(OBJECTS)/%.o,$(filter-out $(LEFT_OUT),$(FILES)))
PORT_OBJECTS := $(patsubst sdk/libcxx/%.cc,$(OBJECTS)/port/%.o,$(wildcard sdk/libcxx/*.cc))

$(ARCHIVE): $(PORT_OBJECTS) $(LLVM_OBJECTS) sdk/libcxx/libcxx.mk
	@rm -f $@
	$(LLVM)/bin/llvm-ar qcs $@ $(filter %.o,$^)

$(OBJECTS)/libcxx/src/atomic.o: FILE_FLAGS := -D__linux__ -Isdk/libcxx/private
$(OBJECTS)/libcxxabi/src/cxa_default_handlers.o: FILE_FLAGS := -D__cxa_demangle=__spell_type
# These two follow the C++ ABI of clang's wasm32 target: a destructor returns its object, and the
# guard of a static variable has 32 bits.
$(OBJECTS)/libcxxabi/src/cxa_exception.o: FILE_FLAGS := -D__wasm__
$(OBJECTS)/libcxxabi/src/cxa_guard.o: FILE_FLAGS := -D__wasm32__
# exceptions.cc comes between these two and their callers.
$(OBJECTS)/libcxxabi/src/cxa_exception.o: FILE_FLAGS += -D_Unwind_RaiseException=__remember_and_raise
$(OBJECTS)/libcxxabi/src/cxa_handlers.o: FILE_FLAGS := -Dterminate=__call_terminate_handler

$(OBJECTS)/%.o: $(SOURCE)/%.cpp $(SOURCE)/prepared sdk/clang.cfg
	@mkdir -p $(@D)
	$(CLANG) $(LIBCXX_FLAGS) $(FILE_FLAGS) -w -c $< -o $@

$(OBJECTS)/port/%.o: sdk/libcxx/%.cc $(SOURCE)/prepared sdk/clang.cfg
	@mkdir -p $(@D)
	$(CLANG) $(LIBCXX_FLAGS) $(LIBCXX_PORT_FLAGS) -c $< -o $@
