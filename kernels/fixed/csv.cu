// The kernels that parse and print CSV. The other lines are those of `text_kernel_source`.
#define CHECKED 0
#include "kernels/device/csv.cuh"
