; PASSES: -simplify-allocas
; CHECK: %fixed = alloca i8, i32 24, align 8
; CHECK: [[SIZE:%.*]] = mul i32 %{{.*}}, 4
; CHECK-NEXT: %variable = alloca i8, i32 [[SIZE]], align 4
; CHECK-NEXT: %empty = alloca i8, align
define void @f(i64 %n) {
  %fixed = alloca [3 x double], align 8
  %variable = alloca i32, i64 %n
  %empty = alloca {}
  ret void
}
