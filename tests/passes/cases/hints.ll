; PASSES: -rewrite-llvm-intrinsic-calls
; CHECK: define
; CHECK-NEXT: call void @llvm.trap()
; CHECK-NEXT: ret i32 1
define i32 @f(ptr %p, i1 %c) {
  call void @llvm.assume(i1 %c)
  call void @llvm.debugtrap()
  %mode = call i32 @llvm.get.rounding()
  ret i32 %mode
}
