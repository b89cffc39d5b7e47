/* Prints what two MPI processes pay to swap a short message, and each byte of a long one. */
#include <mpi.h>

#include "tests/bench/measure.h"

enum {
    EXCHANGES = 2001,
    SHORT_BYTES = 64,
    LONG_BYTES = 256 * 1024,
};

/* The message is written afresh each time, as a window's packets would be, but that is not timed.
 */
static double exchange_seconds(int peer, int bytes)
{
    static char outgoing[LONG_BYTES];
    static char incoming[LONG_BYTES];
    static double seconds[EXCHANGES];

    for (int exchange = 0; exchange < EXCHANGES; exchange++) {
        for (int index = 0; index < bytes; index++) {
            outgoing[index] = (char)exchange;
        }
        const double start = MPI_Wtime();

        MPI_Sendrecv(outgoing, bytes, MPI_CHAR, peer, 0, incoming, bytes, MPI_CHAR, peer, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        seconds[exchange] = MPI_Wtime() - start;
        if (incoming[bytes - 1] != (char)exchange) {
            give_up("a message arrived wrong");
        }
    }
    return median(seconds, EXCHANGES);
}

int main(int argc, char **argv)
{
    int rank = 0;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const double short_seconds = exchange_seconds(1 - rank, SHORT_BYTES);
    const double long_seconds = exchange_seconds(1 - rank, LONG_BYTES);

    if (rank == 0) {
        printf("{\"exchange_seconds\": %g, \"byte_seconds\": %g}\n", short_seconds,
               (long_seconds - short_seconds) / (LONG_BYTES - SHORT_BYTES));
    }
    return MPI_Finalize();
}
