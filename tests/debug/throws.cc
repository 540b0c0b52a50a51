// Each argument is a way for an exception to end the program. The comments mark lines for the
// tests.
#include <string_view>
#include <thread>
#include <vector>

// NOLINTBEGIN(bugprone-exception-escape,bugprone-empty-catch)

namespace store
{

template <typename Item> struct Shelf {
    std::vector<int> counts;
    template <typename Key> int find(const Item *, const Key *) const
    {
        return counts.at(1); // find
    }
};

} // namespace store

namespace
{

struct Refusal {
    int code;
};

volatile int sink;

[[gnu::noinline]] void refuse(int code)
{
    if (code > sink)
        throw Refusal{code}; // throw
}

[[gnu::noinline]] void promise() noexcept
{
    refuse(1); // noexcept
}

[[gnu::noinline]] void descend(int depth)
{
    if (depth == 0)
        refuse(1);
    descend(depth - 1); // descend
    sink = depth;
}

template <typename Action> void catch_many(int count, Action action)
{
    for (int turn = 0; turn < count; turn++) {
        try {
            action();
        } catch (...) {
        }
    }
}

void work()
{
    refuse(1); // thread
    sink = 1;
}

} // namespace

int main(int count, char **words)
{
    std::string_view way = words[count - 1];
    using Table = std::vector<std::vector<int>>;
    if (way == "long")
        return store::Shelf<Table>().find<Table>(nullptr, nullptr);
    if (way == "thread")
        std::thread(work).join();
    if (way == "noexcept")
        promise(); // call noexcept
    if (way == "deep")
        descend(5000);
    if (way == "after others")
        catch_many(1000, [] { throw 1; });
    if (way == "often" || way == "caught")
        catch_many(way == "often" ? 1000 : 1, [] { refuse(1); });
    if (way == "caught")
        std::terminate(); // abort
    refuse(7);            // call plain
}

// NOLINTEND(bugprone-exception-escape,bugprone-empty-catch)
