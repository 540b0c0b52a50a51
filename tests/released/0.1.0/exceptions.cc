// Its object has libc++'s layouts baked in, and the way that exceptions are thrown and caught.
#include <cstdio>
#include <stdexcept>
#include <string>

int main(int, char **words)
{
    try {
        return std::stoi(std::string(words[1]) + " and enough text to be on the heap");
    } catch (const std::invalid_argument &) {
        std::puts("not a number");
    }
}
