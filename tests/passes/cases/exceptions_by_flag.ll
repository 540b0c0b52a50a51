; PASSES: -loweremexceptions

@int = constant i8 0
declare i32 @_Unwind_RaiseException(ptr)
declare i32 @llvm.eh.typeid.for.p0(ptr)
declare i32 @personality(...)

; CHECK: @clauses = {{.*}} { i32 -1, ptr @int, i32 1, ptr @int, i32 -2 }

; CHECK-LABEL: define void @throw(ptr %exception) {
; CHECK: call i32 @__pnacl_eh_raise(ptr %exception)
; CHECK: unwind:
; CHECK-NEXT: ret void
define void @throw(ptr %exception) noreturn {
  call i32 @_Unwind_RaiseException(ptr %exception)
  unreachable
}

define void @harmless() {
  ret void
}

; Only what can throw is followed by a test.
; CHECK-LABEL: define i32 @middle(ptr %callback)
; CHECK-NEXT: call void @harmless()
; CHECK-NEXT: call void %callback() #
; CHECK-NEXT: call void %callback()
; CHECK-NEXT: load {{.*}} @__pnacl_eh_
; CHECK: br i1 {{.*}}, label %unwind
; CHECK: unwind:
; CHECK-NEXT: ret i32 poison
define noundef i32 @middle(ptr %callback) {
  call void @harmless()
  call void %callback() nounwind
  call void %callback()
  call void @harmless()
  ret i32 1
}

; CHECK-LABEL: define i32 @catch() {
; CHECK-NEXT: %result = call i32 @middle(ptr @throw)
; CHECK: br i1 {{.*}}, label %pad, label %done
; CHECK: pad:
; CHECK: call i32 @__pnacl_eh_select(ptr {{.*}}, ptr @clauses)
; CHECK: icmp eq i32 %selector, ptrtoint (ptr @int to i32)
; CHECK: other:
; CHECK: call i32 @__pnacl_eh_raise
define i32 @catch() personality ptr @personality {
  %result = invoke i32 @middle(ptr @throw) to label %done unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } catch ptr @int filter [1 x ptr] [ptr @int]
  %selector = extractvalue { ptr, i32 } %caught, 1
  %id = call i32 @llvm.eh.typeid.for.p0(ptr @int)
  %is_int = icmp eq i32 %selector, %id
  br i1 %is_int, label %done, label %other
other:
  resume { ptr, i32 } %caught
done:
  %value = phi i32 [ %result, %0 ], [ 0, %pad ]
  ret i32 %value
}
