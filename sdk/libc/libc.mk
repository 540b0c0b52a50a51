# Builds libc.a from musl and the port. make/sdk.mk runs this once musl is unpacked, since only then
# can its files be listed.

.DELETE_ON_ERROR:

# What makes no sense in a sandbox.
LEFT_OUT := aio/% ipc/% mq/% linux/% ldso/% time/timer_% process/fexecve process/_Fork \
            mman/mremap legacy/getloadavg passwd/lckpwdf thread/pthread_%name_np \
            thread/__tls_get_addr thread/__set_thread_area env/__stack_chk_fail env/__reset_tls
# What the port replaces.
LEFT_OUT += env/__libc_start_main env/__init_tls malloc/% select/% setjmp/% signal/sig%jmp \
            misc/getrusage time/times stdlib/qsort_nr stat/fchmodat stat/lchmod passwd/nscd_query \
            $(addprefix signal/,sigsetjmp_tail sigaction sigaltstack sigpending sigsuspend \
                                sigtimedwait sigwait sigpause setitimer getitimer restore) \
            $(addprefix unistd/,pause isatty ttyname_r getlogin) \
            $(addprefix process/,fork system posix_spawn) \
            $(addprefix stdio/,__stdio_exit __stdio_seek __stdout_write tmpfile popen) \
            $(addprefix dirent/,closedir seekdir telldir) \
            $(addprefix thread/,clone __unmapself __syscall_cp syscall_cp default_attr \
                                pthread_cancel pthread_getattr_np pthread_sigmask synccall \
                                pthread_spin_lock pthread_attr_setschedpolicy) sched/sched_yield \
            $(addprefix math/,sqrt sqrtf sqrt_data fabs fabsf) \
            $(addprefix string/,memcpy memmove memset memchr memcmp bcmp strlen strchrnul strcmp \
                                strncmp stpcpy strrchr explicit_bzero)
KEPT := ipc/ftok malloc/reallocarray malloc/memalign malloc/posix_memalign \
        $(addprefix linux/,brk sbrk chroot fallocate flock getdents getrandom gettid prlimit \
                           setgroups settimeofday sysinfo utimes wait3 wait4)

MUSL_FILES := $(patsubst $(MUSL)/src/%.c,%,$(wildcard $(MUSL)/src/*/*.c))
MUSL_OBJECTS := $(patsubst %,$(OBJECTS)/musl/%.o,$(sort $(filter-out $(LEFT_OUT),$(MUSL_FILES)) $(KEPT)))
PORT_OBJECTS := $(patsubst sdk/libc/%.c,$(OBJECTS)/port/%.o,$(wildcard sdk/libc/*.c sdk/libc/*/*.c))

# A linker takes the first member that defines a symbol. So the port comes before musl, but the real
# signals, cancellation and choice of stacks after their weak stand-ins.
LAST := $(filter-out %/absent.o,$(filter $(OBJECTS)/port/signals/% %/stack.o,$(PORT_OBJECTS)))
$(ARCHIVE): $(filter-out $(LAST),$(PORT_OBJECTS)) $(MUSL_OBJECTS) $(LAST) sdk/libc/libc.mk
	@rm -f $@
	$(LLVM)/bin/llvm-ar qcs $@ $(filter %.o,$^)

# These call the program back, and let its C++ exceptions through.
$(addprefix $(OBJECTS)/,port/start.o port/plugin.o port/sort.o port/signals/delivery.o musl/stdlib/bsearch.o \
                        musl/thread/pthread_create.o): LIBC_FLAGS += -fexceptions

# Nearly every program has these, so their size is part of each link and each cold start.
$(addprefix $(OBJECTS)/,port/start.o port/system/interfaces.o port/malloc/pages.o \
    musl/stdio/vfprintf.o port/stdio/exit.o musl/thread/__lock.o): LIBC_FLAGS += -Os
$(OBJECTS)/musl/stdio/vfprintf.o: sdk/libc/tuned_printf.h
$(OBJECTS)/musl/stdio/vfprintf.o: LIBC_FLAGS += -include sdk/libc/tuned_printf.h

# The port has a word in these.
$(OBJECTS)/musl/stdio/__stdio_read.o: LIBC_FLAGS += -D__stdio_read=__read_stream
$(OBJECTS)/musl/stdlib/strtod.o: LIBC_FLAGS += -Dstrtod=__read_any_double
$(OBJECTS)/musl/locale/setlocale.o: LIBC_FLAGS += -D__get_locale=__get_true_locale
$(OBJECTS)/musl/locale/newlocale.o: LIBC_FLAGS += -Dnewlocale=__new_locale_of_any_name
$(OBJECTS)/musl/misc/mntent.o: LIBC_FLAGS += -Dfopen=__open_mount_table
$(OBJECTS)/musl/conf/sysconf.o: LIBC_FLAGS += -Dsysconf=__linux_sysconf
$(OBJECTS)/musl/thread/__timedwait.o: LIBC_FLAGS += -D__pthread_setcancelstate=__set_cancel_state_for_wait
$(OBJECTS)/musl/thread/pthread_attr_get.o: LIBC_FLAGS += -Dpthread_attr_getstack=__unused_getstack
$(addprefix $(OBJECTS)/musl/,misc/mntent.o conf/sysconf.o thread/__timedwait.o \
                             locale/setlocale.o locale/newlocale.o \
                             stdlib/strtod.o thread/pthread_attr_get.o): sdk/libc/libc.mk
$(OBJECTS)/musl/passwd/getpw%.o $(OBJECTS)/musl/passwd/getgr%.o: LIBC_FLAGS += -Dfopen=__open_user_table

$(OBJECTS)/musl/%.o: $(MUSL)/src/%.c $(MUSL)/prepared $(wildcard sdk/libc/arch/*.h) sdk/clang.cfg
	@mkdir -p $(@D)
	$(CLANG) $(LIBC_FLAGS) -std=c99 -D_XOPEN_SOURCE=700 -w -c $< -o $@

$(OBJECTS)/port/%.o: sdk/libc/%.c $(MUSL)/prepared sdk/clang.cfg \
                     $(wildcard sdk/include/*.h sdk/libc/*.h sdk/libc/*/*.h)
	@mkdir -p $(@D)
	$(CLANG) $(LIBC_FLAGS) $(PORT_FLAGS) -c $< -o $@
