; PASSES: -strip-module-flags
; CHECK: @g = global i8 0
; CHECK-NOT: !
@g = global i8 0
!llvm.module.flags = !{!0}
!llvm.ident = !{}
!0 = !{i32 1, !"wchar_size", i32 4}
