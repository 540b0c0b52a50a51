; PASSES: -nacl-expand-ctors
; CHECK-NOT: llvm.global_ctors
; CHECK: @bounds = {{.*}} [ptr @__init_array_start, ptr getelementptr {{.*}}([3 x ptr], ptr @__init_array_start, i32 1), ptr @__fini_array_start]
; CHECK: @__init_array_start = internal constant [3 x ptr] [ptr @c, ptr @b, ptr @a]
; CHECK: @__fini_array_start = internal constant [0 x ptr]
@llvm.global_ctors = appending global [3 x {i32, ptr, ptr}] [
  {i32, ptr, ptr} {i32 200, ptr @b, ptr null},
  {i32, ptr, ptr} {i32 200, ptr @a, ptr null},
  {i32, ptr, ptr} {i32 100, ptr @c, ptr null}]
@__init_array_start = external global ptr
@__init_array_end = external global ptr
@__fini_array_start = external global ptr
@bounds = global [3 x ptr] [ptr @__init_array_start, ptr @__init_array_end, ptr @__fini_array_start]
declare void @a()
declare void @b()
declare void @c()
