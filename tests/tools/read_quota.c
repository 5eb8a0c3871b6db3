/* read_quota MEMBERSHIP MOUNTS: the cores that seam would allow itself under those made-up control groups. */
#include "base/cores.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    return argc != 3 || printf("%u\n", quota_cores(argv[1], argv[2])) < 0;
}
