; PASSES: -nacl-strip-attributes
; CHECK: @g = internal global i8 0{{$}}
; CHECK: define internal i32 @f(i32 %a, float %x) {
; CHECK-NEXT: %b = add i32 %a, 1
; CHECK-NEXT: %c = sdiv i32 %b, 2
; CHECK-NEXT: %y = fadd float %x, %x
; CHECK-NEXT: %r = call i32 @f(i32 %c, float %y){{$}}
@g = private unnamed_addr global i8 0, section "data"
define private fastcc noundef i32 @f(i32 inreg %a, float %x) nounwind "key"="value" align 16 {
  %b = add nuw nsw i32 %a, 1
  %c = sdiv exact i32 %b, 2
  %y = fadd fast float %x, %x
  %r = call fastcc i32 @f(i32 inreg %c, float %y) nounwind
  ret i32 %r
}
