; PASSES: -nacl-expand-tls
; CHECK: @__tls_template_start = internal constant <{ i8, [3 x i8], i32 }> <{ i8 1, [3 x i8] zeroinitializer, i32 2 }>, align 8
; CHECK: @__tls_template_alignment = internal constant i32 8
; CHECK: [[BASE:%.*]] = call ptr @llvm.nacl.read.tp()
; CHECK-NEXT: getelementptr i8, ptr [[BASE]], i32 -8
; CHECK: define internal i32 @__nacl_tp_tls_offset
@zeroed = thread_local global i64 0
@byte = thread_local global i8 1
@word = thread_local global i32 2
@__tls_template_start = external global i8
@__tls_template_alignment = external global i32
declare i32 @__nacl_tp_tls_offset(i32)
define ptr @f() {
  %p = call ptr @llvm.threadlocal.address.p0(ptr @zeroed)
  ret ptr %p
}
