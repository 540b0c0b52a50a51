; PASSES: -emscripten-no-exit-runtime
declare i32 @__cxa_atexit(ptr, ptr, ptr)
declare i32 @atexit(ptr)

; CHECK-LABEL: define i32 @f(
; CHECK-NEXT: call void %handler()
; CHECK-NEXT: ret i32 0
define i32 @f(ptr %handler) {
  call i32 @atexit(ptr %handler)
  call void %handler()
  %status = call i32 @__cxa_atexit(ptr %handler, ptr null, ptr null)
  ret i32 %status
}
