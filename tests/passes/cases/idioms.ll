; PASSES: -expand-intrinsics -expand-fneg -backend-canonicalize
; The translator must be able to find each operation again.
; CHECK: @llvm.fshl.i32(i32 %a, i32 %a, i32 %b)
; CHECK: @llvm.fshr.i32(
; CHECK: @llvm.smax.i32(
; CHECK: @llvm.abs.i32(
; CHECK: @llvm.uadd.sat.i32(
; CHECK: @llvm.usub.sat.i32(
; CHECK: fneg double
define void @f(i32 %a, i32 %b, i32 %c, double %x) {
  %rotated = call i32 @llvm.fshl.i32(i32 %a, i32 %a, i32 %b)
  %shifted = call i32 @llvm.fshr.i32(i32 %a, i32 %b, i32 %c)
  %larger = call i32 @llvm.smax.i32(i32 %a, i32 %b)
  %size = call i32 @llvm.abs.i32(i32 %a, i1 false)
  %sum = call i32 @llvm.uadd.sat.i32(i32 %a, i32 %b)
  %difference = call i32 @llvm.usub.sat.i32(i32 %a, i32 %c)
  %negated = fneg double %x
  call void (...) @use(i32 %rotated, i32 %shifted, i32 %larger, i32 %size, i32 %sum,
                       i32 %difference, double %negated)
  ret void
}
declare void @use(...)
