#include <cglm/cglm.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    (void)argv;
    mat4 matrix, transposed, product;
    for (int index = 0; index < 16; index++)
        matrix[index / 4][index % 4] = (float)((index + argc) * index * index % 11 - 5);
    glm_mat4_transpose_to(matrix, transposed);
    glm_mat4_mul(matrix, transposed, product);
    glm_quat_mul(product[0], matrix[1], product[3]);
    printf("%g %g\n", glm_mat4_det(matrix), glm_vec4_dot(product[1], product[3]));
}
