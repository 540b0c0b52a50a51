// SIMDe writes these intrinsics of SSE with those of whichever set the compiler has.
#include <simde/x86/sse4.1.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    (void)argv;
    simde__m128i state = simde_mm_set_epi32(argc, 0x7654321, -77777, 0x1234567);
    for (int round = 0; round < 100; round++) {
        simde__m128i turned = simde_mm_alignr_epi8(state, simde_mm_set1_epi32(round), 5);
        simde__m128i words = simde_mm_adds_epi16(simde_mm_madd_epi16(state, turned), turned);
        simde__m128i bytes = simde_mm_shuffle_epi8(simde_mm_packus_epi16(words, state), turned);
        state = simde_mm_add_epi64(simde_mm_mul_epu32(words, turned), bytes);
        printf("%x %x\n", simde_mm_movemask_epi8(state), simde_mm_extract_epi32(state, 2));
    }
}
