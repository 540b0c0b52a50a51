; PASSES: -rewrite-pnacl-library-calls
; CHECK: call i32 @llvm.nacl.setjmp(ptr %p)
; CHECK-NEXT: call void @llvm.memcpy.p0.p0.i32({{.*}}%p, {{.*}}@memset, i32 %n,
; CHECK-NEXT: call void @llvm.nacl.longjmp(ptr %p, i32 1)
; CHECK: define internal ptr @memset(ptr %0, i32 %1, i32 %2)
; CHECK: call void @llvm.memset.p0.i32
; CHECK-NEXT: ret ptr %0
define void @f(ptr %p) {
  %n = call i32 @setjmp(ptr %p)
  %q = call ptr @memcpy(ptr %p, ptr @memset, i32 %n)
  call void @longjmp(ptr %q, i32 1)
  ret void
}
declare i32 @setjmp(ptr)
declare void @longjmp(ptr, i32)
declare ptr @memcpy(ptr, ptr, i32)
declare ptr @memset(ptr, i32, i32)
