; PASSES: -expand-byval
; A variable is passed with no copy only if the callee cannot see it change, and cannot change it.
@escaped = global ptr null
declare void @reads(ptr nocapture readonly byval([5 x i32]), ptr)
declare void @writes(ptr nocapture byval([5 x i32]), ptr)
declare void @keeps(ptr readonly byval([5 x i32]), ptr)

; CHECK-LABEL: @private
; CHECK: call void @reads(ptr %own,
; CHECK-NOT: (ptr %own,
; CHECK: ret void
define void @private() {
  %own = alloca [5 x i32]
  %field = getelementptr i32, ptr %own, i32 1
  store i32 1, ptr %field
  call void @reads(ptr byval([5 x i32]) %own, ptr null)
  call void @writes(ptr byval([5 x i32]) %own, ptr null)
  call void @keeps(ptr byval([5 x i32]) %own, ptr null)
  ret void
}

; CHECK-LABEL: @known_elsewhere
; CHECK-NOT: @reads(ptr {{%given|%stored|%twice}},
define void @known_elsewhere(ptr %given) {
  %stored = alloca [5 x i32]
  %twice = alloca [5 x i32]
  %field = getelementptr i32, ptr %stored, i32 1
  store ptr %field, ptr @escaped
  call void @reads(ptr byval([5 x i32]) %given, ptr null)
  call void @reads(ptr byval([5 x i32]) %stored, ptr null)
  call void @reads(ptr byval([5 x i32]) %twice, ptr %twice)
  ret void
}
