/* Every rank sends before it receives. The messages are too large to be buffered, so they go one after another. */
#include <mpi.h>

enum { STEPS = 5, HALO_DOUBLES = 1 << 17 };

int main(int argc, char **argv) {
  int rank, size;
  static double out[HALO_DOUBLES], in[HALO_DOUBLES];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (int step = 0; step < STEPS; step++) {
    smpi_execute_flops_benched(8e6);
    if (rank < size - 1) MPI_Send(out, HALO_DOUBLES, MPI_DOUBLE, rank + 1, 0, MPI_COMM_WORLD);
    if (rank > 0) MPI_Recv(in, HALO_DOUBLES, MPI_DOUBLE, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  return MPI_Finalize();
}
