; PASSES: -expand-getelementptr
; The constant is added last.
; CHECK: [[BASE:%.*]] = ptrtoint ptr %p to i32
; CHECK-NEXT: [[INDEX:%.*]] = sext i8 %i to i32
; CHECK-NEXT: [[STEP:%.*]] = mul i32 [[INDEX]], 8
; CHECK-NEXT: [[SUM:%.*]] = add i32 [[BASE]], [[STEP]]
; CHECK-NEXT: [[ADDRESS:%.*]] = add i32 [[SUM]], -32
; CHECK-NEXT: %q = inttoptr i32 [[ADDRESS]] to ptr
define ptr @f(ptr %p, i8 %i) {
  %q = getelementptr {i8, [4 x double]}, ptr %p, i64 -1, i32 1, i8 %i
  ret ptr %q
}
