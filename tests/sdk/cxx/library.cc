// A tour of the standard library, for test_cxx.py. The runner grants an empty folder as /data.
#include <filesystem>
#include <format>
#include <fstream>
#include <future>
#include <iostream>
#include <latch>
#include <map>
#include <random>
#include <thread>
#include <typeinfo>

namespace
{

struct announcer {
    const char *name;
    explicit announcer(const char *text) : name(text)
    {
        std::cout << "start " << name << '\n';
    }
    virtual ~announcer()
    {
        std::cout << "end " << name << '\n';
    }
};

announcer global("global");
thread_local announcer per_thread("thread_local");

void use_threads()
{
    std::latch go(1);
    std::promise<int> promise;
    std::thread worker([&] {
        go.wait();
        promise.set_exception(std::make_exception_ptr(std::out_of_range(per_thread.name)));
    });
    go.count_down();
    worker.join();
    try {
        promise.get_future().get();
    } catch (const std::logic_error &error) {
        std::cout << typeid(error).name() << ' ' << error.what() << '\n';
    }
}

void use_files()
{
    namespace fs = std::filesystem;
    fs::create_directories("/data/a/b");
    std::ofstream("/data/a/b/file") << 12.5 << " words";
    for (const auto &entry : fs::recursive_directory_iterator("/data/a"))
        std::cout << entry.path().string() << ' ' << entry.is_directory() << '\n';
    double number = 0;
    std::ifstream("/data/a/b/file") >> number;
    std::cout << number << ' ' << fs::remove_all("/data/a") << '\n';
    try {
        std::cout << fs::file_size("/data/a");
    } catch (const fs::filesystem_error &error) {
        std::cout << error.code().message() << '\n';
    }
}

} // namespace

int main() // NOLINT(bugprone-exception-escape)
{
    for (const auto &[name, value] : std::map<std::string, double>{{"b", 0.1}, {"a", 1e100}})
        std::cout << std::format("{:>3}={}\n", name, value);
    use_threads();
    use_files();
    std::random_device device;
    unsigned first = device(), second = device(), third = device();
    std::cout << (first != second || second != third) << '\n';
}
