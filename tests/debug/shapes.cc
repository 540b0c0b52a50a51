// A C++ program to stop in, which traps at its end. The comments mark lines for the tests.
#include <cstdio>
#include <stdexcept>

namespace geometry
{

struct Point {
    int x, y;
};

struct Shape {
    virtual ~Shape() = default;
    virtual int area() const = 0;
    const char *name = "shape";
};

struct Box : Shape {
    Point corner;
    explicit Box(const Point &given) : corner(given)
    {
    }
    int area() const override
    {
        return corner.x * corner.y; // area
    }
};

struct Counted {
    int copies = 0;
    Counted() = default;
    Counted(const Counted &other) : copies(other.copies + 1)
    {
    }
};

Point origin = {7, 8};

template <typename Number, Point *base> Number shift(const Number *by)
{
    return *by + base->x; // shift
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): gdb is to find such a parameter
__attribute__((noinline)) Counted measure(const Shape &shape, Counted counted, const int *scale)
{
    Counted result = counted;
    try {
        throw std::runtime_error("thrown");
    } catch (const std::exception &error) {
        std::printf("%s %d\n", error.what(), shape.area()); // caught
    }
    result.copies += shift<int, &origin>(scale); // measure
    return result;
}

} // namespace geometry

int main(int count, char **words)
{
    geometry::Box box({3, 4});
    const int *nowhere = reinterpret_cast<const int *>(words[count]);
    return geometry::measure(box, geometry::Counted(), nowhere).copies; // main
}
