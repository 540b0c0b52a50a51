; PASSES: -nacl-global-cleanup
; CHECK-NOT: comdat
; CHECK: @pointer = internal global ptr null{{$}}
; CHECK-NOT: {{llvm.compiler.used|absent}}
$pointer = comdat any
@pointer = weak global ptr @absent, comdat
@llvm.compiler.used = appending global [1 x ptr] [ptr @pointer]
declare extern_weak void @absent()
