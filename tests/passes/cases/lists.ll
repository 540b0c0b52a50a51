; PASSES: -pnacl-abi-simplify-preopt -O0 -pnacl-abi-simplify-postopt
; Invokes go even from a function that is not to be optimised, and so do masked accesses.
; CHECK: define void @_start(i32 %p) {
; CHECK-NOT: {{invoke|landingpad|personality|masked|expect|unused}}
define void @unused() {
  ret void
}
define void @_start(ptr %p) noinline optnone personality ptr @personality {
  invoke void %p() to label %next unwind label %pad
next:
  %bits = load i4, ptr %p
  %likely = call i4 @llvm.expect.i4(i4 %bits, i4 1)
  %mask = bitcast i4 %likely to <4 x i1>
  call void @llvm.masked.store.v4i32.p0(<4 x i32> zeroinitializer, ptr %p, i32 4, <4 x i1> %mask)
  ret void
pad:
  %exception = landingpad {ptr, i32} cleanup
  resume {ptr, i32} %exception
}
declare i32 @personality(...)
