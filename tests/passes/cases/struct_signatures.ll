; PASSES: -simplify-struct-reg-signatures
; CHECK: define void @f(ptr sret({ i32, i8 }) [[RESULT:%.*]], ptr byval([2 x i32]) %a)
; CHECK: load [2 x i32], ptr %a
; CHECK: call void @f(ptr sret({ i32, i8 }) [[SLOT:%.*]], ptr byval([2 x i32])
; CHECK-NEXT: %r = load { i32, i8 }, ptr [[SLOT]]
; CHECK-NEXT: store { i32, i8 } %r, ptr [[RESULT]]
; CHECK-NEXT: ret void
define {i32, i8} @f([2 x i32] %a) {
  %r = call {i32, i8} @f([2 x i32] %a)
  ret {i32, i8} %r
}
