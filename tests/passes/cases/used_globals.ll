; PASSES: -internalize-used-globals -cleanup-used-globals-metadata
; CHECK: @kept = internal global i32 1
; CHECK: @other = global i32 2
; CHECK-NOT: llvm.used
@kept = global i32 1
@other = global i32 2
@llvm.used = appending global [1 x ptr] [ptr @kept], section "llvm.metadata"
