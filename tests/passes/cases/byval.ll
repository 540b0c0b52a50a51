; PASSES: -expand-byval
; CHECK: declare void @g(ptr, ptr align 16)
; CHECK: [[COPY:%.*]] = alloca [5 x i32], align 16
; CHECK-NEXT: call void @llvm.memcpy.p0.p0.i32(ptr align 1 [[COPY]], ptr align 1 %p, i32 20,
; CHECK-NEXT: {{^ *}}call void @g(ptr %r, ptr align 16 [[COPY]])
declare void @g(ptr sret(i64), ptr byval([5 x i32]) align 16)
define void @f(ptr %r, ptr %p) {
  tail call void @g(ptr sret(i64) %r, ptr byval([5 x i32]) align 16 %p)
  ret void
}
