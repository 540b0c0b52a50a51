; PASSES: -lower-to-abi -strip-byval -remove-markers
; CHECK: define void @twice(ptr %0, ptr %wide)
; CHECK-NOT: {{byval|sret|lifetime}}
define i256 @twice(i256 %wide) {
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(i64 4, ptr %slot)
  %again = call i256 @twice(i256 %wide)
  ret i256 %again
}
