// Prints what happens, for test_cxx.py to compare. It keeps to a small part of the library, because
// it is linked once for each way of implementing exceptions.
#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <new>
#include <pthread.h>
#include <stdexcept>
#include <typeinfo>

extern "C" int call_from_c(int (*function)());

namespace app
{
struct failure : std::runtime_error {
    using runtime_error::runtime_error;
};
} // namespace app

namespace
{

struct tracer {
    const char *name;
    ~tracer()
    {
        std::printf("~%s:%d ", name, std::uncaught_exceptions());
    }
};

struct first {
    int one = 1;
    virtual ~first() = default;
};
struct second {
    int two = 2;
};
struct both : first, virtual second {
};

template <class type> [[gnu::noinline]] int raise(type value)
{
    throw value; // NOLINT(misc-throw-by-value-catch-by-reference)
}

void by_base()
{
    try {
        raise(both());
    } catch (int) {
        std::printf("wrong ");
    } catch (const second &base) {
        std::printf("%d ", base.two);
    }
}

void by_pointer()
{
    both object;
    try {
        raise(&object);
    } catch (const second *base) {
        std::printf("%d ", base == &object);
    }
    try {
        raise(nullptr);
    } catch (first *none) {
        std::printf("%d ", !none);
    }
}

[[gnu::noinline]] double descend(int depth, ...)
{
    tracer local{depth ? "outer" : "inner"};
    try {
        return depth ? descend(depth - 1, 0.5, "more") + 1 : raise(7);
    } catch (const char *) {
        return 0;
    }
}

void cleanups_and_rethrow()
{
    try {
        try {
            descend(1);
        } catch (...) {
            tracer handler{"handler"};
            throw;
        }
    } catch (int value) {
        std::printf("%d ", value);
    }
}

void while_unwinding()
{
    struct catcher {
        ~catcher()
        {
            try {
                raise('b');
            } catch (char letter) {
                std::printf("%c ", letter);
            }
        }
    };
    try {
        catcher local;
        raise('a');
    } catch (char letter) {
        std::printf("%c ", letter);
    }
}

void across_threads()
{
    std::exception_ptr caught;
    auto work = [](void *result) -> void * {
        try {
            raise(app::failure("far"));
        } catch (...) {
            *static_cast<std::exception_ptr *>(result) = std::current_exception();
        }
        return nullptr;
    };
    pthread_t thread;
    pthread_create(&thread, nullptr, work, &caught);
    pthread_join(thread, nullptr);
    try {
        std::rethrow_exception(caught);
    } catch (const std::exception &error) {
        std::printf("%s ", error.what());
    }
}

void through_c()
{
    try {
        call_from_c([] { return raise(1); });
    } catch (int value) {
        std::printf("%d ", value);
    }
    try {
        int pair[2] = {};
        std::qsort(pair, 2, sizeof *pair, [](const void *, const void *) { return raise(2); });
    } catch (int value) {
        std::printf("%d ", value);
    }
}

void from_the_library()
{
    try {
        ::operator delete(::operator new(0xf0000000));
    } catch (const std::bad_alloc &error) {
        std::printf("%s ", error.what());
    }
    try {
        first object, *volatile unknown = &object;
        std::printf("%d", dynamic_cast<both &>(*unknown).two);
    } catch (const std::bad_cast &error) {
        std::printf("%s ", error.what());
    }
}

void static_initialiser()
{
    for (int attempt = 0; attempt < 3; attempt++) {
        try {
            static int value = attempt ? attempt : raise(0);
            std::printf("%d ", value);
        } catch (int) {
            std::printf("again ");
        }
    }
}

std::jmp_buf buffer;

[[gnu::noinline]] void jump_out_of_try(void (*function)())
{
    void (*volatile leave)() = function;
    try {
        leave();
    } catch (...) {
        std::printf("wrong ");
    }
}

[[gnu::noinline]] void jump_then_throw()
{
    if (!setjmp(buffer))
        jump_out_of_try([] { std::longjmp(buffer, 1); });
    raise(3);
}

void after_longjmp()
{
    try {
        jump_then_throw();
    } catch (int value) {
        std::printf("%d ", value);
    }
}

// NOLINTNEXTLINE(bugprone-exception-escape)
[[gnu::noinline]] void promise_not_to_throw() noexcept
{
    raise(4);
}

void broken_noexcept()
{
    try {
        promise_not_to_throw();
    } catch (...) {
        std::printf("wrong ");
    }
}

void uncaught()
{
    raise(app::failure("no luck"));
}

void uncaught_in_thread()
{
    pthread_t thread;
    pthread_create(&thread, nullptr, [](void *) -> void * { throw "text"; }, nullptr);
    pthread_join(thread, nullptr);
}

#define CASE(name) {#name, name}
const struct {
    const char *name;
    void (*function)();
} cases[] = {
    CASE(by_base),         CASE(by_pointer), CASE(cleanups_and_rethrow), CASE(while_unwinding),
    CASE(across_threads),  CASE(through_c),  CASE(from_the_library),     CASE(static_initialiser),
    CASE(broken_noexcept), CASE(uncaught),   CASE(uncaught_in_thread),   CASE(after_longjmp),
};

} // namespace

int main(int, char **arguments)
{
    for (const auto &entry : cases)
        if (std::strcmp(entry.name, arguments[1]) == 0)
            entry.function();
}
