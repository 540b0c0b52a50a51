/* Lays image.c out as protocol/image.h describes. */
SECTIONS
{
    .image 0 : { *(.tables) . = 5120; *(.entry) *(.text*) *(.rodata*) }
    /DISCARD/ : { *(*) }
}
