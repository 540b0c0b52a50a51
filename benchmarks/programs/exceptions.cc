// C++ that throws often: a parser of nested lists, of which about half are damaged. Each error
// unwinds through several frames that own memory.
#include "workload.h"

#include <stdexcept>
#include <string>
#include <vector>

namespace
{

struct syntax_error : std::runtime_error {
    size_t position;

    syntax_error(const char *complaint, size_t at) : std::runtime_error(complaint), position(at)
    {
    }
};

// A list is digits and lists in brackets. Returns a hash of it.
uint64_t parse_list(const std::string &text, size_t &position)
{
    std::vector<uint64_t> items;
    for (char letter; (letter = text.at(++position)) != ']';) {
        if (letter == '[')
            items.push_back(parse_list(text, position));
        else if (letter >= '0' && letter <= '9')
            items.push_back(static_cast<uint64_t>(letter - '0'));
        else
            throw syntax_error("not a digit", position);
    }
    uint64_t hash = 1;
    for (uint64_t item : items)
        hash = fold(hash, item);
    return hash;
}

void write_list(std::string &text, int depth, uint64_t &random)
{
    text += '[';
    for (uint32_t count = 2 + random_below(&random, 3); count > 0; count--) {
        if (depth > 0 && random_below(&random, 2))
            write_list(text, depth - 1, random);
        else
            text += static_cast<char>('0' + random_below(&random, 10));
    }
    text += ']';
}

std::string write_document(uint64_t &random)
{
    std::string text;
    write_list(text, 5, random);
    uint32_t place = 1 + random_below(&random, static_cast<uint32_t>(text.size()) - 1);
    switch (random_below(&random, 4)) {
    case 0: text[place] = '?'; break;
    case 1: text.resize(place); break;
    default: break;
    }
    return text;
}

} // namespace

int main(int argc, char **argv)
try {
    int rounds = parse_rounds(argc, argv);
    announce("exceptions", rounds);
    uint64_t random = 1, checksum = 0, damaged = 0, truncated = 0;
    for (int count = 0; count < 1000 * rounds; count++) {
        try {
            size_t position = 0;
            checksum = fold(checksum, parse_list(write_document(random), position));
        } catch (const syntax_error &error) {
            checksum = fold(checksum, error.position);
            damaged++;
        } catch (const std::logic_error &) {
            truncated++;
        }
    }
    printf("%016" PRIx64 ", %" PRIu64 " damaged, %" PRIu64 " truncated\n", checksum, damaged,
           truncated);
} catch (...) {
    return 1;
}
