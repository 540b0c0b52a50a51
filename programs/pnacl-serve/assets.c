#include "programs/pnacl-serve/assets.h"

#define ASSET(name, contents)                                                                      \
    __asm__(".pushsection .rodata\n.globl " #name "\n.hidden " #name "\n" #name ":\n" contents     \
            ".byte 0\n.popsection")
#define TEXT(text) ".ascii \"" text "\"\n"
#define CONTENTS_OF(file) ".incbin \"programs/pnacl-serve/page/" file "\"\n"

// An old page may have a variable of its own by any of these names.
#define BORROWED                                                                                   \
    "URL, Map, Set, Promise, Response, Blob, ImageData, AudioContext, MessageEvent, "              \
    "ProgressEvent, FocusEvent, AbortController, TextDecoder, screen, crypto, setTimeout"

// The scripts share one function, so that the page sees none of their names.
// clang-format off
ASSET(page_script,
      TEXT("((" BORROWED ") => { 'use strict';")
      CONTENTS_OF("packets.js")
      CONTENTS_OF("network.js")
      CONTENTS_OF("sound.js")
      CONTENTS_OF("stage.js")
      CONTENTS_OF("input.js")
      CONTENTS_OF("disguise.js")
      CONTENTS_OF("instance.js")
      CONTENTS_OF("browser.js")
      CONTENTS_OF("elements.js")
      TEXT("})(" BORROWED ");"));
// clang-format on

ASSET(stage_page, CONTENTS_OF("stage.html"));
ASSET(plain_page, CONTENTS_OF("plain.html"));
ASSET(plain_script, CONTENTS_OF("plain.js"));
