# The libraries that the programs use, from Debian's sources and unpatched.
#
#   LIBRARIES_program   what a program is linked with
#   DEBIAN_program      the flags that link it with Debian's own build instead
#   PACKAGE_library     the source package
#   FILES_library       what is compiled of it
#   FLAGS_library       the flags for every compiler
#   KIND_FLAGS_library  more for one kind of compiler: NATIVE, PNACL, WASM or PORTABLE

LIBRARY_PROGRAMS := lua sqlite bzip2 hash zstd webp sodium xxh3

LIBRARIES_lua := lua5.4
PACKAGE_lua5.4 := lua5.4
FILES_lua5.4 := $(addprefix src/l,api auxlib baselib code ctype debug do dump func gc lex mathlib \
                    mem object opcodes parser state string strlib table tablib tm undump vm zio)
# Lua would seed its hashes and its sort from addresses and the clock.
FLAGS_lua5.4 := -I$(abspath $(UPSTREAM))/lua5.4/src '-Dluai_makeseed(state)=0' \
                '-Dl_randomizePivot()=0'

LIBRARIES_sqlite := sqlite3
PACKAGE_sqlite3 := sqlite3
PREPARE_sqlite3 := (./configure --disable-tcl && MAKEFLAGS= make sqlite3.c) >prepare.log 2>&1
FILES_sqlite3 := sqlite3
FLAGS_sqlite3 := -DSQLITE_OS_OTHER -DSQLITE_THREADSAFE=0 -DSQLITE_TEMP_STORE=3 \
                 -DSQLITE_OMIT_LOAD_EXTENSION

LIBRARIES_bzip2 := bzip2
PACKAGE_bzip2 := bzip2
FILES_bzip2 := blocksort bzlib compress crctable decompress huffman randtable

LIBRARIES_hash := xxhash
PACKAGE_xxhash := xxhash
FILES_xxhash := xxhash
FLAGS_xxhash := -DXXH_NO_XXH3

# The libraries with intrinsics. Every compiler gets their code for SSE2 to SSE4.1, and none of
# their AVX2 or assembly. PORTABLE is a second module for the peers, with no intrinsics.

PNACL_SSE := -msse4.1
WASM_SSE := -D__SSE2__ -D__SSSE3__ -D__SSE4_1__

LIBRARIES_zstd := zstd
DEBIAN_zstd := -lzstd
PACKAGE_zstd := libzstd
FILES_zstd := lib/common/* lib/compress/* lib/decompress/*
FLAGS_zstd := -I$(abspath $(UPSTREAM))/libzstd/lib -DZSTD_DISABLE_ASM -DZSTD_TRACE=0
PNACL_FLAGS_zstd := $(PNACL_SSE)
WASM_FLAGS_zstd := $(WASM_SSE)

LIBRARIES_webp := webp
DEBIAN_webp := -lwebp
PACKAGE_webp := libwebp
FILES_webp := src/dec/* src/dsp/* src/enc/* src/utils/* sharpyuv/*
FLAGS_webp := -I$(abspath $(UPSTREAM))/libwebp -I$(abspath $(UPSTREAM))/libwebp/src -DNDEBUG
PNACL_FLAGS_webp := $(PNACL_SSE)
WASM_FLAGS_webp := $(WASM_SSE)

LIBRARIES_xxh3 := xxh3
DEBIAN_xxh3 := -include xxh_x86dispatch.h -lxxhash
PACKAGE_xxh3 := xxhash
FILES_xxh3 := xxhash
NATIVE_FLAGS_xxh3 := -DXXH_VECTOR=XXH_SSE2
PNACL_FLAGS_xxh3 := $(PNACL_SSE)
WASM_FLAGS_xxh3 := $(WASM_SSE)

# These macros stand for libsodium's configure script, which gives clang no 128-bit integers where
# pointers have 32 bits. The curves are apart because WebAssembly has no wide multiplication, so
# that its X25519 is faster without such integers.
SODIUM := $(abspath $(UPSTREAM))/libsodium/src/libsodium
SODIUM_FLAGS := -I$(SODIUM)/include -I$(SODIUM)/include/sodium -DCONFIGURED \
                -DNATIVE_LITTLE_ENDIAN -DHAVE_WEAK_SYMBOLS -DRANDOMBYTES_CUSTOM_IMPLEMENTATION \
                -DRANDOMBYTES_DEFAULT_IMPLEMENTATION=NULL
SODIUM_SSE := -DHAVE_TI_MODE -DHAVE_EMMINTRIN_H -DHAVE_TMMINTRIN_H -DHAVE_SMMINTRIN_H
PREPARE_libsodium := cp builds/msvc/version.h $(SODIUM)/include/sodium

LIBRARIES_sodium := sodium sodium-curves
DEBIAN_sodium := -lsodium
PACKAGE_sodium := libsodium
FILES_sodium := $(addprefix src/libsodium/,sodium/* randombytes/randombytes crypto_verify/*/* \
                    crypto_aead/chacha20poly1305/*/* crypto_core/salsa/*/* \
                    $(foreach folder,generichash/blake2b onetimeauth/poly1305 stream/chacha20 \
                        stream/salsa20,crypto_$(folder)/* crypto_$(folder)/*/*) \
                    crypto_pwhash/argon2/*)
FLAGS_sodium := $(SODIUM_FLAGS)
NATIVE_FLAGS_sodium := $(SODIUM_SSE)
PNACL_FLAGS_sodium := $(SODIUM_SSE) $(PNACL_SSE)
# It has weak functions only on ELF, and sodium.c replaces some.
WASM_FLAGS_sodium := $(SODIUM_SSE) $(WASM_SSE) -D__ELF__

PACKAGE_sodium-curves := libsodium
FILES_sodium-curves := $(addprefix src/libsodium/,crypto_core/ed25519/ref10/* \
                           crypto_scalarmult/curve25519/* crypto_scalarmult/curve25519/ref10/*)
FLAGS_sodium-curves := $(SODIUM_FLAGS)
NATIVE_FLAGS_sodium-curves := -DHAVE_TI_MODE
PNACL_FLAGS_sodium-curves := -DHAVE_TI_MODE
