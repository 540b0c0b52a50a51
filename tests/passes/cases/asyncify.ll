; PASSES: -loweremasyncify
@bodies = global [2 x ptr] [ptr @body, ptr @plain]
declare ptr @pnacl_coroutine_yield(ptr)

; CHECK-LABEL: define i32 @plain(i32 %x) {
; CHECK-NEXT: ret i32 %x
define i32 @plain(i32 %x) {
  ret i32 %x
}

; The frame holds 16 bytes of header, the result, %local, and %live but not %dead.
; CHECK-LABEL: define i32 @body(ptr %argument)
; CHECK: [[FRAME:%.*]] = call ptr @__pnacl_async_enter(i32 28, i32 4)
; CHECK: i32 1, label %continue
; CHECK: call ptr @pnacl_coroutine_yield(ptr %local)
; CHECK-NEXT: call i32 @__pnacl_async_is_unwinding()
; CHECK: call void @__pnacl_async_leave(ptr [[FRAME]])
; CHECK: park:
; CHECK-NEXT: [[SAVED:%.*]] = getelementptr i8, ptr [[FRAME]], i32 24
; CHECK-NEXT: store i32 %live, ptr [[SAVED]]
; CHECK-NEXT: call void @__pnacl_async_park(ptr [[FRAME]], ptr @body.restart, i32 1)
; CHECK: continue:
; CHECK-NEXT: getelementptr i8, ptr [[FRAME]], i32 24
define i32 @body(ptr nonnull %argument) {
  %local = alloca i32
  %dead = load i32, ptr %argument
  %live = call i32 @plain(i32 %dead)
  call ptr @pnacl_coroutine_yield(ptr %local)
  ret i32 %live
}
