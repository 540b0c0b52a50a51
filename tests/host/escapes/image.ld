/* Lays image.c out as protocol/image.h describes. */
SECTIONS
{
    .image 0 : { *(.tables) . = 256; *(.entry) *(.text*) *(.rodata*) }
    /DISCARD/ : { *(*) }
}
