// The part of exception handling that libc++abi leaves to an unwinder and a personality routine.
// The exception passes generate the unwinding; this chooses among a landing pad's clauses.
#include "cxa_exception.h"
#include "cxa_handlers.h"
#include "private_typeinfo.h"

#include <exception>
#include <irt.h>
#include <stdint.h>

namespace std
{
[[noreturn]] void __call_terminate_handler() noexcept; // libc++abi's std::terminate, renamed
}

namespace __cxxabiv1
{
namespace
{

// A pad's clauses follow one another, as simplify/control/exceptions.c writes them.
struct clause {
    enum : int32_t {
        CATCH = -1,
        END = -2
    };
    int32_t kind; // or else the number of types that an exception specification allows

    // A catch has one, which is null for `...`.
    const __shim_type_info *const *types() const
    {
        return reinterpret_cast<const __shim_type_info *const *>(this + 1);
    }

    const clause *next() const
    {
        return reinterpret_cast<const clause *>(types() + (kind == CATCH ? 1 : kind));
    }
};

enum : intptr_t {
    SELECTS_NOTHING = 0,
    SELECTS_ANYTHING = 1,
    SELECTS_UNEXPECTED = -1
};

__cxa_exception *header_of(void *exception)
{
    return reinterpret_cast<__cxa_exception *>(static_cast<_Unwind_Exception *>(exception) + 1) - 1;
}

void *thrown_object(__cxa_exception *header)
{
    if (__getExceptionClass(&header->unwindHeader) == kOurDependentExceptionClass)
        return reinterpret_cast<__cxa_dependent_exception *>(header)->primaryException;
    return header + 1;
}

// Adjusts `object` to what the handler receives.
bool catches(const __shim_type_info *handler, const std::type_info *thrown, void *&object)
{
    return !handler || handler->can_catch(static_cast<const __shim_type_info *>(thrown), object);
}

bool allows(const clause *specification, const std::type_info *thrown, void *object)
{
    for (int32_t i = 0; i < specification->kind; i++)
        if (void *adjusted = object; catches(specification->types()[i], thrown, adjusted))
            return true;
    return false;
}

// The last exception thrown. It is still uncaught if the number of those that are is unchanged.
thread_local struct {
    _Unwind_Exception *exception;
    unsigned uncaught_count;
    bool is_remembered; // by the runtime
} latest;

// The runtime can remember a throw, to give its backtrace if it is never caught.
struct throws_interface {
    int (*remember)() noexcept;
    int (*blame)() noexcept;
};

// Its functions are null if the runtime lacks it.
const throws_interface &runtime() noexcept
{
    static const throws_interface interface = [] {
        throws_interface found = {};
        nacl_interface_query("pnacl-irt-throws-0.1", &found, sizeof found);
        return found;
    }();
    return interface;
}

// Remembering takes about as long as all the rest of a throw. A type that is thrown often is
// evidently being caught, so only the first throws of each are worth it.
bool is_worth_remembering(const std::type_info *type)
{
    constexpr unsigned most_throws = 200, buckets = 61;
    thread_local uint8_t counts[buckets];
    uint8_t &count = counts[reinterpret_cast<uintptr_t>(type) % buckets];
    if (count == most_throws)
        return false;
    count++;
    return runtime().remember != nullptr;
}

struct catch_scope {
    explicit catch_scope(void *exception)
    {
        __cxa_begin_catch(exception);
    }

    ~catch_scope()
    {
        __cxa_end_catch();
    }
};

} // namespace

extern "C" {

// Returns the landing pad's selector. That of a type is its address.
intptr_t __pnacl_eh_select(void *exception, const clause *clauses)
{
    __cxa_exception *header = header_of(exception);
    for (const clause *at = clauses; at->kind != clause::END; at = at->next()) {
        void *object = thrown_object(header);
        if (at->kind != clause::CATCH) {
            if (allows(at, header->exceptionType, object))
                continue;
            header->languageSpecificData = reinterpret_cast<const unsigned char *>(at);
            return SELECTS_UNEXPECTED;
        }
        if (catches(at->types()[0], header->exceptionType, object)) {
            header->adjustedPtr = object;
            return at->types()[0] ? reinterpret_cast<intptr_t>(at->types()[0]) : SELECTS_ANYTHING;
        }
    }
    return SELECTS_NOTHING;
}

// The passes replace this. In a program linked with -fno-exceptions, a throw finds no handler.
[[gnu::weak]] _Unwind_Reason_Code _Unwind_RaiseException(_Unwind_Exception *)
{
    return _URC_END_OF_STACK;
}

// libc++abi is compiled to throw through this.
_Unwind_Reason_Code __remember_and_raise(_Unwind_Exception *exception)
{
    latest = {exception, __cxa_get_globals()->uncaughtExceptions,
              is_worth_remembering(header_of(exception)->exceptionType)};
    if (latest.is_remembered)
        runtime().remember();
    return _Unwind_RaiseException(exception);
}

void _Unwind_DeleteException(_Unwind_Exception *exception)
{
    exception->exception_cleanup(_URC_FOREIGN_EXCEPTION_CAUGHT, exception);
}

// Replaces the C library's. `noexcept` is what ends the program on an uncaught exception.
int __call_outermost(int (*function)(void *), void *argument) noexcept
{
    return function(argument);
}

// An exception has broken a dynamic exception specification, which C++17 removed.
[[noreturn]] void __cxa_call_unexpected(void *exception)
{
    catch_scope scope(exception);
    const __cxa_exception *header = header_of(exception);
    const auto *specification = reinterpret_cast<const clause *>(header->languageSpecificData);
    try {
        std::__unexpected(header->unexpectedHandler);
    } catch (...) {
        __cxa_exception *replacement = __cxa_get_globals()->caughtExceptions;
        if (allows(specification, replacement->exceptionType, thrown_object(replacement)))
            throw;
        if (std::bad_exception bad; allows(specification, &typeid(bad), &bad))
            throw std::bad_exception();
    }
    std::__terminate(header->terminateHandler);
}

} // extern "C"
} // namespace __cxxabiv1

// For a broken `noexcept`, clang 19's wasm32 target calls this without first catching the
// exception, which the handler needs in order to describe it. Clang 22 has just caught it.
void std::terminate() noexcept
{
    using namespace __cxxabiv1;
    const __cxa_eh_globals *globals = __cxa_get_globals();
    bool is_uncaught = latest.exception && latest.uncaught_count == globals->uncaughtExceptions;
    bool is_just_caught = __clang_major__ > 19 && latest.exception &&
                          globals->caughtExceptions == header_of(latest.exception);
    if (is_uncaught)
        __cxa_begin_catch(latest.exception);
    if ((is_uncaught || is_just_caught) && latest.is_remembered)
        runtime().blame();
    std::__call_terminate_handler();
}
