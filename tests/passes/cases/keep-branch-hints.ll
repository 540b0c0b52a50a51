; PASSES: -keep-branch-hints
; CHECK: %[[RARE:.*]] = or i1 %a, %a
; CHECK: br i1 %[[RARE]]
; CHECK: %[[USUAL:.*]] = and i1 %b, %b
; CHECK: br i1 %[[USUAL]]
; CHECK: br i1 %c
define void @f(i1 %a, i1 %b, i1 %c) {
  br i1 %a, label %end, label %second, !prof !{!"branch_weights", !"expected", i32 1, i32 2000}
second:
  br i1 %b, label %third, label %end, !prof !{!"branch_weights", i32 2000, i32 1}
third:
  br i1 %c, label %last, label %end, !prof !{!"branch_weights", i32 3, i32 1}
last:
  br label %end
end:
  ret void
}
