; PASSES: -loweremexceptions
; A function that throws may return without having written, so its caller's stores must stay.
declare i32 @_Unwind_RaiseException(ptr)

; CHECK: define void @fill(ptr %p)
define void @fill(ptr initializes((0, 4)) %p) {
  call i32 @_Unwind_RaiseException(ptr null)
  store i32 1, ptr %p
  ret void
}

; CHECK: call void @fill(ptr %p)
define void @caller(ptr %p) {
  call void @fill(ptr initializes((0, 4)) %p)
  ret void
}
