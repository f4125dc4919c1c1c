; What numba's code expects of numba's own runtime. It is linked into each kernel, so that none needs numba to run.

; A block of memory that counts its references, laid out as numba has it:
; the count, what to call before it is freed, the Python object that owns it or null, its data, its size,
; and 1 if the data is a block of its own, or else the address of its shelf, or 0.
%block = type { i64, ptr, ptr, ptr, i64, i64 }

; Most kernels make the same few small arrays in each call, so those blocks are kept, which is quicker than malloc.
; There is a shelf for each size from 2 ** 7 to 2 ** 16 bytes: its count, and then up to 15 blocks. They have no lock,
; so compiler.py says whether this kernel always has the GIL.
%shelf = type { i64, [15 x ptr] }
@shelves = internal global [10 x %shelf] zeroinitializer
@has_the_gil = internal constant i1 HAS_THE_GIL

declare ptr @malloc(i64)
declare ptr @realloc(ptr, i64)
declare void @free(ptr)
declare i64 @llvm.ctlz.i64(i64, i1)
declare double @frexp(double, ptr)
declare double @ldexp(double, i32)
declare double @nextafter(double, double)
declare i32 @PyGILState_Ensure()
declare void @PyGILState_Release(i32)
declare ptr @PyCapsule_GetPointer(ptr, ptr)

define ptr @new_block(i64 %room, ptr %destructor, i64 %size) {
  %whole = add i64 %room, 48
  %block = call ptr @malloc(i64 %whole)
  %failed = icmp eq ptr %block, null
  br i1 %failed, label %done, label %fill
fill:
  %with_destructor = insertvalue %block { i64 1, ptr null, ptr null, ptr null, i64 0, i64 0 }, ptr %destructor, 1
  %with_size = insertvalue %block %with_destructor, i64 %size, 4
  store %block %with_size, ptr %block
  br label %done
done:
  ret ptr %block
}

define ptr @block_with_room(i64 %room, i64 %size) {
  %has_the_gil = load i1, ptr @has_the_gil
  %last_byte = add i64 %room, 47
  %is_small = icmp ult i64 %last_byte, 65536
  %is_shelved = and i1 %has_the_gil, %is_small
  br i1 %is_shelved, label %look, label %plain
plain:
  %own = call ptr @new_block(i64 %room, ptr null, i64 %size)
  ret ptr %own
look:
  %zeros = call i64 @llvm.ctlz.i64(i64 %last_byte, i1 true)
  %number = sub i64 57, %zeros
  %shelf = getelementptr %shelf, ptr @shelves, i64 %number
  %count = load i64, ptr %shelf
  %is_empty = icmp eq i64 %count, 0
  br i1 %is_empty, label %make, label %take
take:
  %left = sub i64 %count, 1
  store i64 %left, ptr %shelf
  %place = getelementptr %shelf, ptr %shelf, i64 0, i32 1, i64 %left
  %kept = load ptr, ptr %place
  br label %fill
make:
  %whole = shl i64 128, %number
  %made = call ptr @malloc(i64 %whole)
  %failed = icmp eq ptr %made, null
  br i1 %failed, label %none, label %fill
fill:
  %block = phi ptr [ %kept, %take ], [ %made, %make ]
  %address = ptrtoint ptr %shelf to i64
  %with_size = insertvalue %block { i64 1, ptr null, ptr null, ptr null, i64 0, i64 0 }, i64 %size, 4
  %with_shelf = insertvalue %block %with_size, i64 %address, 5
  store %block %with_shelf, ptr %block
  ret ptr %block
none:
  ret ptr null
}

define ptr @NRT_MemInfo_alloc_aligned(i64 %size, i32 %alignment) noinline {
  %room = add i64 %size, 64
  %block = call ptr @block_with_room(i64 %room, i64 %size)
  %failed = icmp eq ptr %block, null
  br i1 %failed, label %done, label %align
align:
  %start = ptrtoint ptr %block to i64
  %beyond = add i64 %start, 111
  %aligned = and i64 %beyond, -64
  %offset = sub i64 %aligned, %start
  %data = getelementptr i8, ptr %block, i64 %offset
  %field = getelementptr %block, ptr %block, i32 0, i32 3
  store ptr %data, ptr %field
  br label %done
done:
  ret ptr %block
}

define ptr @NRT_MemInfo_alloc(i64 %size) {
  %block = call ptr @NRT_MemInfo_alloc_aligned(i64 %size, i32 0)
  ret ptr %block
}

; A list's data can grow, and so is a block of its own.
define ptr @NRT_MemInfo_varsize_realloc(ptr %block, i64 %size) {
  %field = getelementptr %block, ptr %block, i32 0, i32 3
  %old = load ptr, ptr %field
  %new = call ptr @realloc(ptr %old, i64 %size)
  %failed = icmp eq ptr %new, null
  %kept = select i1 %failed, ptr %old, ptr %new
  store ptr %kept, ptr %field
  %apart = getelementptr %block, ptr %block, i32 0, i32 5
  store i64 1, ptr %apart
  ret ptr %new
}

define ptr @NRT_MemInfo_new_varsize_dtor(i64 %size, ptr %destructor) {
  %block = call ptr @new_block(i64 0, ptr %destructor, i64 %size)
  %failed = icmp eq ptr %block, null
  br i1 %failed, label %none, label %fill
fill:
  %data = call ptr @NRT_MemInfo_varsize_realloc(ptr %block, i64 %size)
  %empty = icmp eq ptr %data, null
  br i1 %empty, label %none, label %done
done:
  ret ptr %block
none:
  call void @free(ptr %block)
  ret ptr null
}

define void @NRT_MemInfo_call_dtor(ptr %block) {
  %fields = load %block, ptr %block
  %destructor = extractvalue %block %fields, 1
  %data = extractvalue %block %fields, 3
  %apart = extractvalue %block %fields, 5
  %has_a_shelf = icmp ugt i64 %apart, 1
  br i1 %has_a_shelf, label %look, label %end
look:
  %shelf = inttoptr i64 %apart to ptr
  %count = load i64, ptr %shelf
  %is_full = icmp eq i64 %count, 15
  br i1 %is_full, label %end, label %keep
keep:
  %place = getelementptr %shelf, ptr %shelf, i64 0, i32 1, i64 %count
  store ptr %block, ptr %place
  %more = add i64 %count, 1
  store i64 %more, ptr %shelf
  ret void
end:
  %has_destructor = icmp ne ptr %destructor, null
  br i1 %has_destructor, label %destroy, label %release
destroy:
  call void %destructor(ptr %data)
  br label %release
release:
  %is_apart = icmp eq i64 %apart, 1
  %own = select i1 %is_apart, ptr %data, ptr null
  call void @free(ptr %own)
  call void @free(ptr %block)
  ret void
}

; These take the place of numba's, which lock the bus. No two threads ever count the references to one block.
define void @NRT_incref(ptr %block) {
  %none = icmp eq ptr %block, null
  br i1 %none, label %done, label %count
count:
  %before = load i64, ptr %block
  %after = add i64 %before, 1
  store i64 %after, ptr %block
  br label %done
done:
  ret void
}

define void @NRT_decref(ptr %block) {
  %none = icmp eq ptr %block, null
  br i1 %none, label %done, label %count
count:
  %before = load i64, ptr %block
  %after = sub i64 %before, 1
  store i64 %after, ptr %block
  %last = icmp eq i64 %after, 0
  br i1 %last, label %destroy, label %done
destroy:
  call void @NRT_MemInfo_call_dtor(ptr %block) noinline
  br label %done
done:
  ret void
}

; An array that a kernel returns keeps its block in a capsule, and this is called when Python is done with it.
define void @release_capsule(ptr %capsule) {
  %block = call ptr @PyCapsule_GetPointer(ptr %capsule, ptr null)
  call void @NRT_decref(ptr %block)
  ret void
}

define ptr @NRT_Allocate(i64 %size) {
  %memory = call ptr @malloc(i64 %size)
  ret ptr %memory
}

define void @NRT_Free(ptr %memory) {
  call void @free(ptr %memory)
  ret void
}

; numba reshapes only contiguous arrays, so the new strides follow from the new shape.
define i32 @numba_attempt_nocopy_reshape(i64 %0, ptr %1, ptr %2, i64 %count, ptr %shape, ptr %strides, i64 %item,
                                         i32 %fortran) {
start:
  %forwards = icmp ne i32 %fortran, 0
  br label %test
test:
  %n = phi i64 [ 0, %start ], [ %next, %axis ]
  %stride = phi i64 [ %item, %start ], [ %wider, %axis ]
  %more = icmp slt i64 %n, %count
  br i1 %more, label %axis, label %done
axis:
  %next = add i64 %n, 1
  %from_the_end = sub i64 %count, %next
  %which = select i1 %forwards, i64 %n, i64 %from_the_end
  %place = getelementptr i64, ptr %strides, i64 %which
  store i64 %stride, ptr %place
  %side_at = getelementptr i64, ptr %shape, i64 %which
  %side = load i64, ptr %side_at
  %wider = mul i64 %stride, %side
  br label %test
done:
  ret i32 1
}

; C leaves the exponent of infinity and NaN open, and Python has 0.
define double @numba_frexp(double %x, ptr %exponent) {
  %share = call double @frexp(double %x, ptr %exponent)
  %difference = fsub double %x, %x
  %finite = fcmp ord double %difference, 0.0
  %found = load i32, ptr %exponent
  %kept = select i1 %finite, i32 %found, i32 0
  store i32 %kept, ptr %exponent
  ret double %share
}

define double @numba_ldexp(double %x, i32 %exponent) {
  %scaled = call double @ldexp(double %x, i32 %exponent)
  ret double %scaled
}

define double @numba_nextafter(double %x, double %toward) {
  %next = call double @nextafter(double %x, double %toward)
  ret double %next
}

define void @numba_gil_ensure(ptr %state) {
  %held = call i32 @PyGILState_Ensure()
  store i32 %held, ptr %state
  ret void
}

define void @numba_gil_release(ptr %state) {
  %held = load i32, ptr %state
  call void @PyGILState_Release(i32 %held)
  ret void
}
