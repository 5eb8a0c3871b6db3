// The kernels of rolling quantiles. The other lines are those of `sequencer_source`.
#define CHECKED 0
#include "kernels/device/quantile.cuh"
