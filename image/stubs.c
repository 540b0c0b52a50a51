#include "image/stubs.h"

#include "image/word.h"

#include <assert.h>
#include <stddef.h>

enum {
    X86_JUMP_SIZE = 5
};

void thunk_write(const struct image_header *header, uint8_t *image, enum support_call call)
{
    uint8_t *code = image + thunk_offset(header, call);
    uint32_t field =
        (uint32_t)(offsetof(struct guest_thread_state, calls) + call * sizeof(uint64_t));
    switch ((enum image_target)header->target) {
    case IMAGE_X86_64:
        write_word(code, 0x2524ff65); // jmp *%gs:field
        write_word(code + 4, field);
        break;
    case IMAGE_X86_32:
        write_word(code, 0x25ff64); // jmp *%fs:field
        write_word(code + 3, field);
        break;
    case IMAGE_AARCH64:
        write_word(code, 0xf9400390 | field / 8 << 10); // ldr x16, [x28, #field]
        write_word(code + 4, 0xd61f0200);               // br x16
        break;
    case IMAGE_ARMV7:
        write_word(code, 0xee1dcf50);             // mrc p15, 0, ip, c13, c0, 2
        write_word(code + 4, 0xe59cf000 | field); // ldr pc, [ip, #field]
        break;
    }
}

// The distance is from the start of the jump, modulo 2^32.
static void write_jump(enum image_target target, uint8_t *code, uint32_t distance)
{
    if (target == IMAGE_X86_64) {
        code[0] = 0xe9;
        write_word(code + 1, distance - X86_JUMP_SIZE);
    } else {
        write_word(code, 0x14000000 | (distance / 4 & 0x3ffffff));
    }
}

void stub_write(const struct image_header *header, uint8_t *image, uint32_t routine)
{
    assert(image_target_has_jit(header->target));
    uint8_t *code = image + stub_offset(header, routine);
    uint32_t to_thunk = thunk_offset(header, SUPPORT_COMPILE) - stub_offset(header, routine);
    if (header->target == IMAGE_X86_64) {
        write_jump(IMAGE_X86_64, code, X86_JUMP_SIZE);
        code[5] = 0x41; // mov $routine, %r11d
        code[6] = 0xbb;
        write_word(code + 7, routine);
        write_jump(IMAGE_X86_64, code + 11, to_thunk - 11);
    } else {
        write_jump(IMAGE_AARCH64, code, 4);
        write_word(code + 4, 0x52800011 | (routine & 0xffff) << 5); // movz w17, #low
        write_word(code + 8, 0x72a00011 | (routine >> 16) << 5);    // movk w17, #high, lsl #16
        write_jump(IMAGE_AARCH64, code + 12, to_thunk - 12);
    }
}

// Both architectures let one jump replace another under a running processor, if a single aligned
// store does it.
void stub_redirect(const struct image_header *header, uint8_t *image, uint32_t routine,
                   uint32_t code)
{
    uint32_t stub = stub_offset(header, routine);
    assert(stub % sizeof(uint64_t) == 0);
    uint64_t *start = (uint64_t *)(void *)(image + stub), new_start = *start;
    write_jump(header->target, (uint8_t *)&new_start, code - stub);
    __atomic_store_n(start, new_start, __ATOMIC_RELEASE);
    __builtin___clear_cache((char *)start, (char *)(start + 1));
}
