// Every value is a small integer, so the order of a sum does not change it.
#include <Eigen/Core>
#include <iostream>

template <typename Scalar> static void multiply(int size)
{
    using Matrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;
    Matrix left(size, size);
    for (int index = 0; index < size * size; index++)
        left(index) = Scalar(static_cast<short>(index * index % 19 - 9));
    const Matrix product = left * left.transpose() + left.cwiseProduct(left.reverse());
    std::cout << product.sum() << ' ' << product.maxCoeff() << ' ' << product.row(3) << '\n';
}

int main(int argc, char **)
{
    multiply<float>(argc + 20);
    multiply<double>(argc + 21);
    multiply<int>(argc + 22);
}
