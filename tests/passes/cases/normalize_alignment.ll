; PASSES: -normalize-alignment
; CHECK: load i32, ptr %p, align 1
; CHECK-NEXT: load double, ptr %p, align 8
; CHECK-NEXT: store double %d, ptr %p, align 1
; CHECK-NEXT: load atomic i32, ptr %p seq_cst, align 4
; CHECK-NEXT: call void @llvm.memset.p0.i32(ptr %p,
define void @f(ptr %p) {
  %i = load i32, ptr %p, align 4
  %d = load double, ptr %p, align 16
  store double %d, ptr %p, align 4
  %a = load atomic i32, ptr %p seq_cst, align 8
  call void @llvm.memset.p0.i32(ptr align 8 %p, i8 0, i32 8, i1 false)
  ret void
}
