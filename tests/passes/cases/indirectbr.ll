; PASSES: -expand-indirectbr
; CHECK: @labels = global [2 x ptr] [ptr inttoptr (i32 2 to ptr), ptr inttoptr (i32 1 to ptr)]
; CHECK: switch i32 %{{.*}}, label %no_label [
; CHECK-NEXT: i32 1, label %one
; CHECK-NEXT: i32 2, label %two
; CHECK-NEXT: i32 3, label %two
@labels = global [2 x ptr] [ptr blockaddress(@f, %two), ptr blockaddress(@f, %one)]
define i32 @f(ptr %label) {
start:
  indirectbr ptr %label, [label %one, label %two, label %two]
one:
  ret i32 1
two:
  %x = phi i32 [2, %start], [2, %start]
  ret i32 %x
}
