#include "check.h"

#include <exception>
#include <pnacl_coroutine.h>

namespace
{

char trace[32];

void note(char letter)
{
    trace[strlen(trace)] = letter;
}

// Runs the body as 'a' and as 'b' in turn, and compares what they note.
void interleave(int (*body)(void *), const char *expected)
{
    char names[] = "ab";
    memset(trace, 0, sizeof trace);
    pnacl_coroutine *first = pnacl_coroutine_create(body, &names[0], 0);
    pnacl_coroutine *second = pnacl_coroutine_create(body, &names[1], 0);
    while (pnacl_coroutine_resume(first, nullptr)) {
        pnacl_coroutine_resume(second, nullptr);
        CHECK(!std::current_exception() && !std::uncaught_exceptions());
    }
    CHECK(!pnacl_coroutine_resume(second, nullptr) && strcmp(trace, expected) == 0);
}

struct task {
    virtual void run(char name) = 0;
};

struct thrower : task {
    void run(char name) override
    {
        pnacl_coroutine_yield(nullptr);
        throw name;
    }
};

struct slow_guard {
    ~slow_guard()
    {
        pnacl_coroutine_yield(nullptr);
        note(std::uncaught_exceptions() == 1 ? '~' : '?');
    }
};

int throw_after_yield(void *name)
{
    thrower concrete;
    task *volatile abstract = &concrete;
    abstract->run(*static_cast<char *>(name));
    return 0;
}

int catch_twice(void *name)
{
    try {
        try {
            slow_guard guard;
            throw_after_yield(name);
        } catch (char caught) {
            note(caught);
            pnacl_coroutine_yield(nullptr);
            throw;
        }
    } catch (char caught) {
        note(caught);
    }
    return 0;
}

void exceptions()
{
    interleave(catch_twice, "~a~bab");
}

void uncaught()
{
    interleave(throw_after_yield, "");
}

} // namespace

int main(int, char **arguments)
{
    static const test_case cases[] = {CASE(exceptions), CASE(uncaught)};
    return RUN_CASES(cases, arguments);
}
