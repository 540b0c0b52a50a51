; PASSES: -expand-sections
; CHECK: @bounds = global [3 x ptr] [ptr @__start_rows, ptr getelementptr {{.*}}@__start_rows, i32 8), ptr getelementptr {{.*}}@__start_rows, i32 4)]
; CHECK: @llvm.global_ctors = {{.*}} { i32 7, ptr @early, ptr null }
; CHECK: @__start_rows = internal global <{ i8, [3 x i8], i32 }> <{ i8 1, [3 x i8] zeroinitializer, i32 2 }>, align 4
; CHECK: @llvm.used = appending global [1 x ptr] [ptr @entry]
@small = internal constant i8 1, section "rows"
@large = global i32 2, section "rows"
@entry = internal global ptr @early, section ".init_array.7"
@llvm.used = appending global [2 x ptr] [ptr @small, ptr @entry], section "llvm.metadata"
@__start_rows = external global i8
@__stop_rows = extern_weak global i8
@bounds = global [3 x ptr] [ptr @__start_rows, ptr @__stop_rows, ptr @large]
declare void @early()
