// The pexe's target, in LLVM's terms.
#pragma once

#define PEXE_TRIPLE "le32-unknown-nacl"
#define PEXE_DATA_LAYOUT "e-p:32:32-i64:64-v128:32-n32"
