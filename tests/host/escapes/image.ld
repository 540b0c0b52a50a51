/* Lays image.c out as protocol/image.h describes, at IMAGE_X86_32_ADDRESS. On x86-64 it can move. */
SECTIONS
{
    .image 0x60000000 : { *(.tables) . = 5120; *(.entry) *(.text*) *(.rodata*) }
    /DISCARD/ : { *(*) }
}
