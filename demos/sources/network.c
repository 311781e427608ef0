/* A balanced ring that swaps a small halo after each short step. */
#include <mpi.h>

enum { STEPS = 20, HALO_DOUBLES = 4096 };

int main(int argc, char **argv) {
  int rank, size;
  static double out[HALO_DOUBLES], in[HALO_DOUBLES];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (int step = 0; step < STEPS; step++) {
    smpi_execute_flops_benched(1e6);
    MPI_Send(out, HALO_DOUBLES, MPI_DOUBLE, (rank + 1) % size, 0, MPI_COMM_WORLD);
    MPI_Recv(in, HALO_DOUBLES, MPI_DOUBLE, (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  return MPI_Finalize();
}
