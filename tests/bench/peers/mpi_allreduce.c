/*
 * usage: mpi_allreduce CALLS
 *
 * Sums 1 MiB of float32 so many times, checks every element, and prints the CPU seconds of the last
 * call. Under SMPI all ranks share one process, so rank 0's clock covers them all.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "tests/bench/peers/values.h"

enum {
    COUNT = 256 * 1024
};

/* No rank works on while the clock is read. SMPI replaces clock_gettime, but not clock. */
static double cpu_seconds_at_rest(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    const clock_t now = clock();

    MPI_Barrier(MPI_COMM_WORLD);
    return (double)now / CLOCKS_PER_SEC;
}

static double sum_repeatedly(const float *input, float *result, long calls)
{
    double start = 0;

    for (long call = 0; call < calls; call++) {
        start = cpu_seconds_at_rest();
        MPI_Allreduce(input, result, COUNT, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    }
    return cpu_seconds_at_rest() - start;
}

int main(int argc, char **argv)
{
    int rank = 0;
    int ranks = 0;
    long right = 0;
    long all_right = 0;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    float *const input = argc == 2 ? calloc(COUNT, 2 * sizeof *input) : NULL;

    if (!input) {
        return MPI_Abort(MPI_COMM_WORLD, 2);
    }
    float *const result = input + COUNT;

    for (uint32_t index = 0; index < COUNT; index++) {
        input[index] = input_value((uint32_t)rank, index);
    }
    const double seconds = sum_repeatedly(input, result, strtol(argv[1], NULL, 10));

    for (uint32_t index = 0; index < COUNT; index++) {
        right += result[index] == sum_value((uint32_t)ranks, index);
    }
    MPI_Reduce(&right, &all_right, 1, MPI_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0) {
        printf("{\"seconds\": %f, \"right\": %ld}\n", seconds, all_right);
    }
    free(input);
    return MPI_Finalize();
}
