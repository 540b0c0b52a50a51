; PASSES: -expand-varargs
; CHECK: define double @f(i32 %n, ptr %varargs)
; CHECK: [[BUFFER:%.*]] = alloca i8, i32 28, align 8
; CHECK: store ptr %varargs, ptr %list
; CHECK: and i32 %{{.*}}, -8
; CHECK: %x = load double
; CHECK: store i32 1, ptr [[BUFFER]]
; CHECK-NEXT: getelementptr i8, ptr [[BUFFER]], i32 8
; CHECK-NEXT: store double %x
; CHECK-NEXT: getelementptr i8, ptr [[BUFFER]], i32 16
; CHECK-NEXT: call void @llvm.memcpy{{.*}} i32 12,
; CHECK-NEXT: call double @f(i32 3, ptr [[BUFFER]])
; CHECK-NOT: llvm.va_
define double @f(i32 %n, ...) {
  %list = alloca [4 x i32]
  call void @llvm.va_start.p0(ptr %list)
  %x = va_arg ptr %list, double
  call void @llvm.va_end.p0(ptr %list)
  %r = call double (i32, ...) @f(i32 3, i32 1, double %x, ptr byval([3 x i32]) %list)
  ret double %r
}
