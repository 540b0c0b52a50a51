; PASSES: -canonicalize-mem-intrinsics
; CHECK: [[SIZE:%.*]] = trunc i64 %n to i32
; CHECK-NEXT: call void @llvm.memmove.p0.p0.i32(ptr %p, ptr %q, i32 [[SIZE]], i1 false)
; CHECK-NEXT: call void @llvm.memcpy.p0.p0.i32(ptr %p, ptr %q, i32 8, i1 false)
; CHECK-NEXT: call void @llvm.memset.p0.i32(ptr %p, i8 1, i32 4, i1 false)
define void @f(ptr %p, ptr %q, i64 %n) {
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %q, i64 %n, i1 false)
  call void @llvm.memcpy.inline.p0.p0.i32(ptr %p, ptr %q, i32 8, i1 false)
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 4, i1 false)
  ret void
}
