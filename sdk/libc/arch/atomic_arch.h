// musl's atomic and bit operations, from the compiler's.
#pragma once

#define a_cas(word, expected, desired) __sync_val_compare_and_swap(word, expected, desired)
#define a_swap(word, value) __atomic_exchange_n((volatile int *)(word), value, __ATOMIC_SEQ_CST)
#define a_store(word, value) __atomic_store_n(word, value, __ATOMIC_SEQ_CST)
#define a_fetch_add(word, value) __sync_fetch_and_add(word, value)
#define a_fetch_and(word, value) __sync_fetch_and_and(word, value)
#define a_fetch_or(word, value) __sync_fetch_and_or(word, value)
#define a_barrier() __sync_synchronize()
#define a_crash() __builtin_trap()
#define a_ctz_32(value) __builtin_ctz(value)
#define a_ctz_64(value) __builtin_ctzll(value)
#define a_clz_32(value) __builtin_clz(value)
#define a_clz_64(value) __builtin_clzll(value)
