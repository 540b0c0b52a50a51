// C++ that never throws, though most of its calls could: strings, maps, sorting, and virtual calls
// through owning pointers.
#include "workload.h"

#include <algorithm>
#include <map>
#include <memory>
#include <queue>
#include <string>
#include <unordered_map>
#include <vector>

namespace
{

uint64_t rank_words(uint64_t &random)
{
    std::unordered_map<std::string, uint32_t> counts;
    for (int index = 0; index < 20000; index++) {
        uint32_t word = random_below(&random, 1 + random_below(&random, 4000));
        counts[std::string(word % 30, 'w') + std::to_string(word)]++;
    }
    std::vector<std::pair<uint32_t, std::string>> ranking;
    ranking.reserve(counts.size());
    for (const auto &[word, count] : counts)
        ranking.emplace_back(count, word);
    std::sort(ranking.begin(), ranking.end());

    uint64_t checksum = 0;
    for (const auto &[count, word] : ranking)
        checksum = fold(checksum, count + word.size());
    return checksum;
}

uint64_t sum_shortest_paths(uint64_t &random)
{
    constexpr uint32_t towns = 4000;
    std::vector<std::map<uint32_t, uint32_t>> roads(towns);
    for (auto &exits : roads)
        for (int count = 0; count < 6; count++) {
            uint32_t town = random_below(&random, towns);
            exits[town] = 1 + random_below(&random, 100);
        }

    using visit = std::pair<uint32_t, uint32_t>;
    std::priority_queue<visit, std::vector<visit>, std::greater<>> frontier;
    std::vector<bool> reached(towns);
    uint64_t total = 0;
    for (frontier.emplace(0, 0); !frontier.empty();) {
        auto [distance, town] = frontier.top();
        frontier.pop();
        if (reached[town])
            continue;
        reached[town] = true;
        total += distance;
        for (auto [next, length] : roads[town])
            frontier.emplace(distance + length, next);
    }
    return total;
}

struct expression {
    virtual ~expression() = default;
    virtual uint32_t evaluate(uint32_t input) const = 0;
};

struct variable : expression {
    uint32_t evaluate(uint32_t input) const override
    {
        return input;
    }
};

template <typename operation> struct binary : expression {
    std::unique_ptr<expression> left, right;

    uint32_t evaluate(uint32_t input) const override
    {
        return operation()(left->evaluate(input), right->evaluate(input + 1));
    }
};

std::unique_ptr<expression> grow(int depth, uint64_t &random);

template <typename operation> std::unique_ptr<expression> grow_binary(int depth, uint64_t &random)
{
    auto node = std::make_unique<binary<operation>>();
    node->left = grow(depth - 1, random);
    node->right = grow(depth - 1, random);
    return node;
}

std::unique_ptr<expression> grow(int depth, uint64_t &random)
{
    if (depth == 0)
        return std::make_unique<variable>();
    switch (random_below(&random, 3)) {
    case 0: return grow_binary<std::plus<>>(depth, random);
    case 1: return grow_binary<std::multiplies<>>(depth, random);
    default: return grow_binary<std::bit_xor<>>(depth, random);
    }
}

} // namespace

int main(int argc, char **argv)
{
    int rounds = parse_rounds(argc, argv);
    announce("containers", rounds);
    uint64_t random = 1, checksum = 0;
    for (int round = 0; round < rounds; round++) {
        checksum = fold(checksum, rank_words(random));
        checksum = fold(checksum, sum_shortest_paths(random));
        auto tree = grow(12, random);
        for (uint32_t input = 0; input < 40; input++)
            checksum = fold(checksum, tree->evaluate(input));
    }
    printf("%016" PRIx64 "\n", checksum);
}
