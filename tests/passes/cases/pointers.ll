; PASSES: -replace-ptrs-with-ints -dce
; CHECK: define i32 @f(i32 %p)
; CHECK: [[G:%.*]] = ptrtoint ptr @g to i32
; CHECK-NEXT: store i32 [[G]]
; CHECK-NOT: lifetime
; CHECK: [[ADDRESS:%.*]] = inttoptr i32 %p to ptr
; CHECK-NEXT: %q = load i32, ptr [[ADDRESS]]
; CHECK-NEXT: %null = icmp eq i32 %q, 0
; CHECK: %r = select i1 %null, i32 %q, i32
@g = global i8 0
define ptr @f(ptr %p) {
  store ptr @g, ptr %p
  call void @llvm.lifetime.start.p0(i64 4, ptr %p)
  %q = load ptr, ptr %p
  %null = icmp eq ptr %q, null
  %r = select i1 %null, ptr %q, ptr @g
  ret ptr %r
}

; CHECK: tail call i32 @f(i32 %p)
define ptr @forward(ptr %p) {
  %r = musttail call ptr @f(ptr %p)
  ret ptr %r
}
