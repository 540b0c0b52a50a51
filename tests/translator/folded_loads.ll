; The situations that PNaCl's own translator was tested on, in x86-32's machine code at -O2: a load
; folds into the subtraction that uses it, unless a full fence stands between them.
;
; A global's address is a number. A seq_cst store is an `xchg`, which is its own fence.

@a = internal global i32 0
@b = internal global i32 0
@c = internal global i32 0
@d = internal global i32 0

; Being called keeps a variable in memory.
define internal void @escape(ptr %place) {
  ret void
}

; CHECK-LABEL: fence_before_last_store:
; CHECK: mov dword ptr [e{{.*}}], 999
; CHECK: {{mov|sub}} {{e..}}, dword ptr [[A:\[[0-9]+\]]]
; CHECK: xchg dword ptr [[A]],
; CHECK: sub {{e..}}, dword ptr [[B:\[[0-9]+\]]]
; CHECK: mov dword ptr [[B]],
; CHECK: sub {{e..}}, dword ptr [[C:\[[0-9]+\]]]
; CHECK-NOT: ptr [[C]]
; CHECK: mfence
; CHECK: mov dword ptr [[C]],
define internal i32 @fence_before_last_store() {
  %variable = alloca i8, i32 4, align 4
  store i32 999, ptr %variable
  call void @escape(ptr %variable)
  %a = call i32 @llvm.nacl.atomic.load.i32(ptr @a, i32 6)
  %new_a = sub i32 1, %a
  call void @llvm.nacl.atomic.store.i32(i32 %new_a, ptr @a, i32 6)
  %b = load i32, ptr @b
  %new_b = sub i32 1, %b
  store i32 %new_b, ptr @b
  %c = load i32, ptr @c
  %new_c = sub i32 1, %c
  call void @llvm.nacl.atomic.fence.all()
  store i32 %new_c, ptr @c
  ret i32 %new_c
}

; CHECK-LABEL: fence_before_last_load:
; CHECK: {{mov|sub}} {{e..}}, dword ptr [[A]]
; CHECK: xchg dword ptr [[A]],
; CHECK: sub {{e..}}, dword ptr [[B]]
; CHECK: mov dword ptr [[B]],
; CHECK-NOT: ptr [[C]]
; CHECK: mfence
; CHECK: sub {{e..}}, dword ptr [[C]]
; CHECK: mov dword ptr [[C]],
define internal i32 @fence_before_last_load() {
  %a = call i32 @llvm.nacl.atomic.load.i32(ptr @a, i32 6)
  %new_a = sub i32 1, %a
  call void @llvm.nacl.atomic.store.i32(i32 %new_a, ptr @a, i32 6)
  %b = load i32, ptr @b
  %new_b = sub i32 1, %b
  store i32 %new_b, ptr @b
  call void @llvm.nacl.atomic.fence.all()
  %c = load i32, ptr @c
  %new_c = sub i32 1, %c
  store i32 %new_c, ptr @c
  ret i32 %new_c
}

; The load of b may fold or not, as long as it stays above the fence.
; CHECK-LABEL: fence_between_load_and_use:
; CHECK: {{mov|sub}} {{e..}}, dword ptr [[A]]
; CHECK: xchg dword ptr [[A]],
; CHECK: {{mov|sub}} {{e..}}, dword ptr [[B]]
; CHECK-NOT: ptr
; CHECK: mfence
; CHECK-NOT: , dword ptr [[B]]
; CHECK: mov dword ptr [[B]],
; CHECK: sub {{e..}}, dword ptr [[C]]
; CHECK: mov dword ptr [[C]],
define internal i32 @fence_between_load_and_use() {
  %a = call i32 @llvm.nacl.atomic.load.i32(ptr @a, i32 6)
  %new_a = sub i32 1, %a
  call void @llvm.nacl.atomic.store.i32(i32 %new_a, ptr @a, i32 6)
  %b = load i32, ptr @b
  call void @llvm.nacl.atomic.fence.all()
  %new_b = sub i32 1, %b
  store i32 %new_b, ptr @b
  %c = load i32, ptr @c
  %new_c = sub i32 1, %c
  store i32 %new_c, ptr @c
  ret i32 %new_c
}

; Without the fence, these would be one load of a word.
; CHECK-LABEL: fence_among_bytes:
; CHECK-NOT: dword ptr [{{[0-9]+}}]
; CHECK: {{byte|word}} ptr [{{[0-9]+}}]
; CHECK-NOT: dword ptr [{{[0-9]+}}]
; CHECK: mfence
; CHECK-NOT: word ptr [{{[0-9]+}}]
; CHECK: byte ptr [{{[0-9]+}}]
; CHECK-NOT: ptr [{{[0-9]+}}]
; CHECK: ret
define internal i32 @fence_among_bytes() {
  %address0 = ptrtoint ptr @d to i32
  %address1 = add i32 %address0, 1
  %address2 = add i32 %address0, 2
  %address3 = add i32 %address0, 3
  %place1 = inttoptr i32 %address1 to ptr
  %place2 = inttoptr i32 %address2 to ptr
  %place3 = inttoptr i32 %address3 to ptr
  %byte0 = load i8, ptr @d
  %byte1 = load i8, ptr %place1
  %byte2 = load i8, ptr %place2
  call void @llvm.nacl.atomic.fence.all()
  %byte3 = load i8, ptr %place3
  %wide0 = zext i8 %byte0 to i32
  %wide1 = zext i8 %byte1 to i32
  %wide2 = zext i8 %byte2 to i32
  %wide3 = zext i8 %byte3 to i32
  %shifted1 = shl i32 %wide1, 8
  %shifted2 = shl i32 %wide2, 16
  %shifted3 = shl i32 %wide3, 24
  %low = or i32 %wide0, %shifted1
  %high = or i32 %shifted2, %shifted3
  %word = or i32 %low, %high
  ret i32 %word
}

; Both ways load, so without the fence one load above the branch would do.
; CHECK-LABEL: fence_on_one_way:
; CHECK-NOT: ptr
; CHECK: {{jne|je}}
; CHECK: mfence
; CHECK: mov eax, dword ptr [{{[0-9]+}}]
; CHECK: ret
define internal i32 @fence_on_one_way(i32 %flag) {
  %is_one = icmp eq i32 %flag, 1
  br i1 %is_one, label %plain, label %fenced
plain:
  %first = load i32, ptr @d
  ret i32 %first
fenced:
  call void @llvm.nacl.atomic.fence.all()
  %second = load i32, ptr @d
  ret i32 %second
}

define void @_start() {
  ret void
}
