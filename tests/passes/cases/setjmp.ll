; PASSES: -loweremsetjmp
declare i32 @setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32) noreturn
declare void @harmless()

; CHECK-LABEL: define internal void @jump(ptr %buffer) {
; CHECK-NEXT: call void @__pnacl_longjmp(ptr %buffer, i32 7)
; CHECK-NEXT: load i32, ptr @__pnacl_longjmp_value
; CHECK: unwind:
; CHECK-NEXT: ret void
define internal void @jump(ptr %buffer) noreturn {
  call void @longjmp(ptr %buffer, i32 7)
  unreachable
}

; CHECK-LABEL: define i32 @f(
; CHECK-NOT: @llvm.nacl.setjmp
; CHECK: phi i32 [ 0, %{{.*}} ], [ [[VALUE:%.*]], %jumped ]
; CHECK: call void @harmless()
; CHECK-NEXT: call void @jump(
; CHECK: br i1 %{{.*}}, label %dispatch,
; CHECK: jumped:
; CHECK-NEXT: [[VALUE]] = load i32, ptr @__pnacl_longjmp_value
; CHECK-NEXT: store i32 0, ptr @__pnacl_longjmp_value
define i32 @f(ptr %buffer) {
  %value = call i32 @setjmp(ptr %buffer)
  %first = icmp eq i32 %value, 0
  br i1 %first, label %try, label %done
try:
  call void @harmless()
  call void @jump(ptr %buffer)
  unreachable
done:
  ret i32 %value
}
