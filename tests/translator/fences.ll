; What may not cross a fence. An ORDER line is a pattern for the accesses to guest memory, the
; fences and the conditional branches in the machine code of the next function, on every target and
; at every level. An UNFENCED line shows what -O2 makes of the function without its fences.

; ORDER load32 store32 fence
define internal i32 @fence_after_use(ptr %place) {
  %value = load i32, ptr %place
  %result = sub i32 1, %value
  store i32 %result, ptr %place
  call void @llvm.nacl.atomic.fence.all()
  ret i32 %result
}

; ORDER fence load32 store32
define internal i32 @fence_before_load(ptr %place) {
  call void @llvm.nacl.atomic.fence.all()
  %value = load i32, ptr %place
  %result = sub i32 1, %value
  store i32 %result, ptr %place
  ret i32 %result
}

; ORDER load32 fence store32
define internal i32 @fence_between_load_and_use(ptr %place) {
  %value = load i32, ptr %place
  call void @llvm.nacl.atomic.fence.all()
  %result = sub i32 1, %value
  store i32 %result, ptr %place
  ret i32 %result
}

; ORDER load32 fence load32
define internal i32 @use_must_follow_fence(ptr %first, ptr %second) {
  %value = load i32, ptr %first
  call void @llvm.nacl.atomic.fence.all()
  %later = load i32, ptr %second
  %result = sub i32 %later, %value
  ret i32 %result
}

; ORDER load32 fence store32
define internal void @fence_within_increment(ptr %place) {
  %value = load i32, ptr %place
  %result = add i32 %value, 1
  call void @llvm.nacl.atomic.fence.all()
  store i32 %result, ptr %place
  ret void
}

; ORDER load8 fence load8
; UNFENCED load16
define internal i32 @fenced_bytes(i32 %address) {
  %first = inttoptr i32 %address to ptr
  %next = add i32 %address, 1
  %second = inttoptr i32 %next to ptr
  %low = load i8, ptr %first
  call void @llvm.nacl.atomic.fence.all()
  %high = load i8, ptr %second
  %wide_low = zext i8 %low to i32
  %wide_high = zext i8 %high to i32
  %shifted = shl i32 %wide_high, 8
  %result = or i32 %wide_low, %shifted
  ret i32 %result
}

; ORDER store8 fence store8
; UNFENCED store16
define internal void @fenced_byte_stores(i32 %address) {
  %first = inttoptr i32 %address to ptr
  %next = add i32 %address, 1
  %second = inttoptr i32 %next to ptr
  store i8 0, ptr %first
  call void @llvm.nacl.atomic.fence.all()
  store i8 0, ptr %second
  ret void
}

; ORDER load32 fence load32
; UNFENCED
define internal i32 @load_twice(ptr %place) {
  %first = load i32, ptr %place
  call void @llvm.nacl.atomic.fence.all()
  %second = load i32, ptr %place
  %result = sub i32 %first, %second
  ret i32 %result
}

; ORDER store32 fence store32
; UNFENCED store32
define internal void @store_twice(ptr %place) {
  store i32 1, ptr %place
  call void @llvm.nacl.atomic.fence.all()
  store i32 2, ptr %place
  ret void
}

; ORDER store32 fence load32
; UNFENCED store32
define internal i32 @store_then_load(ptr %place) {
  store i32 1, ptr %place
  call void @llvm.nacl.atomic.fence.all()
  %result = load i32, ptr %place
  ret i32 %result
}

@global = internal global i32 0

; ORDER store32 fence load32
; UNFENCED store32
define internal i32 @store_then_load_global() {
  store i32 1, ptr @global
  call void @llvm.nacl.atomic.fence.all()
  %result = load i32, ptr @global
  ret i32 %result
}

; A release store may otherwise be passed by a later load.
; ORDER (fence )?(store|stlr)8 fence (load|ldar)8( fence)?
define internal i32 @release_then_acquire(ptr %first, ptr %second) {
  call void @llvm.nacl.atomic.store.i8(i8 1, ptr %first, i32 4)
  call void @llvm.nacl.atomic.fence.all()
  %value = call i8 @llvm.nacl.atomic.load.i8(ptr %second, i32 3)
  %result = zext i8 %value to i32
  ret i32 %result
}

; Both ways load, so without the fence one load above the branch would do.
; ORDER branch (load32 )?fence load32( load32)?
; UNFENCED load32
define internal i32 @load_after_branch(ptr %place, i32 %flag) {
  %is_set = icmp ne i32 %flag, 0
  br i1 %is_set, label %plain, label %fenced
plain:
  %first = load i32, ptr %place
  ret i32 %first
fenced:
  call void @llvm.nacl.atomic.fence.all()
  %second = load i32, ptr %place
  ret i32 %second
}

; ORDER fence load32 branch
define internal void @wait_for_flag(ptr %place) {
  br label %loop
loop:
  call void @llvm.nacl.atomic.fence.all()
  %flag = load i32, ptr %place
  %is_set = icmp ne i32 %flag, 0
  br i1 %is_set, label %end, label %loop
end:
  ret void
}

; ORDER fence fence
define internal void @two_full_fences() {
  call void @llvm.nacl.atomic.fence.all()
  call void @llvm.nacl.atomic.fence.all()
  ret void
}

define void @_start() {
  ret void
}
