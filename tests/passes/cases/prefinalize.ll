; PASSES: -pnacl-abi-prefinalize
; Pointers and attributes stay, and a plain function is lowered as fully as one with an odd type.
; CHECK: define i32 @odd(ptr %p)
; CHECK-NOT: i24
; CHECK: define i32 @plain(ptr noundef %p, i32 %small)
; CHECK-NOT: {{getelementptr|lifetime}}
define i8 @plain(ptr noundef %p, i8 %small) {
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(i64 4, ptr %slot)
  %next = getelementptr i8, ptr %p, i32 1
  %value = load i8, ptr %next
  ret i8 %value
}
define i24 @odd(ptr %p) {
  %value = load i24, ptr %p
  ret i24 %value
}
