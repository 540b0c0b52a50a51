; Reads requests from standard input, calls the kernel that each one names, and writes the results.
; A request is 64 bytes: an index into @kernels, the size of its results, and from byte 16 a slot
; for each operand. A kernel is void (i32 operands, i32 results).

@requests = internal global [16777216 x i8] zeroinitializer, align 16
@results = internal global [16777216 x i8] zeroinitializer, align 16
@scratch = internal global [64 x i8] zeroinitializer, align 16
@query = internal global ptr null
@fdio = internal constant [18 x i8] c"nacl-irt-fdio-0.1\00"
@memory = internal constant [20 x i8] c"nacl-irt-memory-0.3\00"

define internal ptr @at(ptr %base, i32 %offset) {
  %number = ptrtoint ptr %base to i32
  %sum = add i32 %number, %offset
  %pointer = inttoptr i32 %sum to ptr
  ret ptr %pointer
}

define internal i32 @word(ptr %table, i32 %index) {
  %offset = mul i32 %index, 4
  %entry = call ptr @at(ptr %table, i32 %offset)
  %word = load i32, ptr %entry
  ret i32 %word
}

define internal ptr @misaligned() {
  ret ptr getelementptr (i8, ptr @scratch, i32 1)
}

define internal ptr @irt(ptr %interface, i32 %index) {
  %table = alloca [32 x i8]
  %query = load ptr, ptr @query
  call i32 %query(ptr %interface, ptr %table, i32 32)
  %word = call i32 @word(ptr %table, i32 %index)
  %function = inttoptr i32 %word to ptr
  ret ptr %function
}

; Maps 64 KiB of zeroes. Where addresses wrap at 1 GiB, it maps the page that the address wraps to.
define internal void @map_page(i32 %address) {
  %place = alloca i32
  %mmap = call ptr @irt(ptr @memory, i32 0)
  store i32 %address, ptr %place
  %error = call i32 %mmap(ptr %place, i32 65536, i32 3, i32 50, i32 -1, i64 0)
  %failed = icmp ne i32 %error, 0
  br i1 %failed, label %wrap, label %done
wrap:
  %wrapped = and i32 %address, u0x3fffffff
  store i32 %wrapped, ptr %place
  call i32 %mmap(ptr %place, i32 65536, i32 3, i32 50, i32 -1, i64 0)
  br label %done
done:
  ret void
}

; Repeats a read or a write until it moves nothing. Returns the number of bytes.
define internal i32 @transfer(i32 %index, i32 %descriptor, ptr %buffer, i32 %size) {
entry:
  %moved = alloca i32
  %function = call ptr @irt(ptr @fdio, i32 %index)
  br label %loop
loop:
  %done = phi i32 [0, %entry], [%total, %loop]
  %rest = call ptr @at(ptr %buffer, i32 %done)
  %left = sub i32 %size, %done
  store i32 0, ptr %moved
  call i32 %function(i32 %descriptor, ptr %rest, i32 %left, ptr %moved)
  %count = load i32, ptr %moved
  %total = add i32 %done, %count
  %more = icmp ne i32 %count, 0
  br i1 %more, label %loop, label %end
end:
  ret i32 %total
}

define void @_start(ptr %info) {
entry:
  %envc = call i32 @word(ptr %info, i32 1)
  %argc = call i32 @word(ptr %info, i32 2)
  %strings = add i32 %envc, %argc
  %sysinfo = add i32 %strings, 6
  %query = call i32 @word(ptr %info, i32 %sysinfo)
  store i32 %query, ptr @query
  %size = call i32 @transfer(i32 3, i32 0, ptr @requests, i32 16777216)
  br label %loop
loop:
  %taken = phi i32 [0, %entry], [%next, %loop]
  %given = phi i32 [0, %entry], [%total, %loop]
  %request = call ptr @at(ptr @requests, i32 %taken)
  %index = call i32 @word(ptr %request, i32 0)
  %count = call i32 @word(ptr %request, i32 1)
  %word = call i32 @word(ptr @kernels, i32 %index)
  %kernel = inttoptr i32 %word to ptr
  %operands = call ptr @at(ptr %request, i32 16)
  %results = call ptr @at(ptr @results, i32 %given)
  call void %kernel(ptr %operands, ptr %results)
  %next = add i32 %taken, 64
  %total = add i32 %given, %count
  %more = icmp ult i32 %next, %size
  br i1 %more, label %loop, label %end
end:
  call i32 @transfer(i32 4, i32 1, ptr @results, i32 %total)
  ret void
}
