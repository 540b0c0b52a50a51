; PASSES: -pnacl-sjlj-eh

declare i32 @_Unwind_RaiseException(ptr)
declare i32 @personality(...)

; A plain call needs no test.
; CHECK-LABEL: define i64 @throw(
; CHECK-NEXT: call i32 @__pnacl_eh_raise(ptr %exception)
; CHECK-NEXT: unreachable
define i64 @throw(ptr %exception) {
  call i32 @_Unwind_RaiseException(ptr %exception)
  unreachable
}

; CHECK-LABEL: define i64 @catch(ptr %exception) {
; CHECK-NEXT: %result = call i64 @invoke(ptr %exception, ptr @throw)
; CHECK: br i1 {{.*}}, label %pad, label %done
; CHECK-NOT: landingpad
define i64 @catch(ptr %exception) personality ptr @personality {
  %result = invoke i64 @throw(ptr %exception) to label %done unwind label %pad
pad:
  landingpad { ptr, i32 } catch ptr null
  ret i64 0
done:
  ret i64 %result
}

; CHECK-LABEL: define internal i32 @__pnacl_eh_raise(
; CHECK: [[NEAREST:%.*]] = load ptr, ptr @__pnacl_eh_stack
; CHECK-NEXT: call void @llvm.nacl.longjmp(ptr [[NEAREST]], i32 1)

; CHECK-LABEL: define internal i64 @invoke(ptr %0, ptr %1)
; CHECK: [[OUTER:%.*]] = load ptr, ptr @__pnacl_eh_stack
; CHECK-NEXT: store ptr %buffer, ptr @__pnacl_eh_stack
; CHECK-NEXT: call i32 @llvm.nacl.setjmp(ptr %buffer)
; CHECK: attempt:
; CHECK-NEXT: call i64 %1(ptr %0)
; CHECK-NEXT: store ptr [[OUTER]], ptr @__pnacl_eh_stack
; CHECK: thrown:
; CHECK-NEXT: store ptr [[OUTER]], ptr @__pnacl_eh_stack
