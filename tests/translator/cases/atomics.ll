; Alignment and the intrinsics with no arithmetic. @scratch is aligned to 16.

; CASE (2) gives 0
; CASE (1) traps misaligned atomic access
define internal i32 @load_16(i32 %offset) {
  %address = add i32 ptrtoint (ptr @scratch to i32), %offset
  %place = inttoptr i32 %address to ptr
  %value = call i16 @llvm.nacl.atomic.load.i16(ptr %place, i32 3)
  ret i32 0
}

; CASE (4) gives 0
; CASE (2) traps misaligned atomic access
define internal i32 @store_32(i32 %offset) {
  %address = add i32 ptrtoint (ptr @scratch to i32), %offset
  %place = inttoptr i32 %address to ptr
  call void @llvm.nacl.atomic.store.i32(i32 1, ptr %place, i32 4)
  ret i32 0
}

; CASE (8) gives 0
; CASE (4) traps misaligned atomic access
define internal i32 @add_64(i32 %offset) {
  %address = add i32 ptrtoint (ptr @scratch to i32), %offset
  %place = inttoptr i32 %address to ptr
  %old = call i64 @llvm.nacl.atomic.rmw.i64(i32 1, ptr %place, i64 1, i32 6)
  ret i32 0
}

; CASE (63) traps misaligned atomic access
define internal i32 @compare_exchange_32(i32 %offset) {
  %address = add i32 ptrtoint (ptr @scratch to i32), %offset
  %place = inttoptr i32 %address to ptr
  %old = call i32 @llvm.nacl.atomic.cmpxchg.i32(ptr %place, i32 0, i32 1, i32 6, i32 6)
  ret i32 %old
}

; CASE (0) traps invalid memory access
; CASE (-8) traps invalid memory access
define internal i64 @load_64(i32 %address) {
  %place = inttoptr i32 %address to ptr
  %value = call i64 @llvm.nacl.atomic.load.i64(ptr %place, i32 6)
  ret i64 %value
}

; A narrow operation carries into no neighbour.
; CASE (1) gives 0xffff0000ffff00ff
define internal i64 @add_to_parts(i32 %amount) {
  store i64 -1, ptr @scratch
  %byte = trunc i32 %amount to i8
  %half = trunc i32 %amount to i16
  call i8 @llvm.nacl.atomic.rmw.i8(i32 1, ptr getelementptr (i8, ptr @scratch, i32 1), i8 %byte, i32 6)
  call void @llvm.nacl.atomic.fence(i32 6)
  call i16 @llvm.nacl.atomic.rmw.i16(i32 1, ptr getelementptr (i8, ptr @scratch, i32 4), i16 %half, i32 6)
  call void @llvm.nacl.atomic.fence.all()
  %result = load i64, ptr @scratch
  ret i64 %result
}

; CASE () gives 1
define internal i32 @is_lock_free() {
  %small = call i1 @llvm.nacl.atomic.is.lock.free(i32 1, ptr null)
  %large = call i1 @llvm.nacl.atomic.is.lock.free(i32 8, ptr @scratch)
  %both = and i1 %small, %large
  %result = zext i1 %both to i32
  ret i32 %result
}

@tls = internal constant [17 x i8] c"nacl-irt-tls-0.1\00"

; The difference that setting the thread pointer again makes.
; CASE (0x10000, 0x90000005) gives 0x8fff0005
define internal i32 @thread_pointer(i32 %first, i32 %second) {
  %tls_init = call ptr @irt(ptr @tls, i32 0)
  call i32 %tls_init(i32 %first)
  %before = call i32 @llvm.nacl.read.tp()
  call i32 %tls_init(i32 %second)
  %after = call i32 @llvm.nacl.read.tp()
  %result = sub i32 %after, %before
  ret i32 %result
}
