; PASSES: -strip-dangling-disubprograms -strip-metadata
; CHECK: define i8 @f(ptr %p) {
; CHECK-NEXT: load i8, ptr %p, align 1{{$}}
; CHECK-NOT: DISubprogram
define i8 @f(ptr %p) !dbg !4 !note !0 {
  %x = load i8, ptr %p, !note !0
  ret i8 %x
}
!llvm.module.flags = !{!1}
!llvm.dbg.cu = !{!2}
!0 = !{}
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = distinct !DICompileUnit(language: DW_LANG_C, file: !3)
!3 = !DIFile(filename: "f.c", directory: "")
!4 = distinct !DISubprogram(name: "f", unit: !2, spFlags: DISPFlagDefinition)
