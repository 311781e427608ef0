/* A pipeline whose second stage is the slowest. */
#include <mpi.h>

enum { ITEMS = 12, SLOW_STAGE = 1, ITEM_DOUBLES = 1024 };

int main(int argc, char **argv) {
  int rank, size;
  static double item[ITEM_DOUBLES];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (int number = 0; number < ITEMS; number++) {
    if (rank > 0) MPI_Recv(item, ITEM_DOUBLES, MPI_DOUBLE, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    smpi_execute_flops_benched(rank == SLOW_STAGE ? 8e6 : 3e6);
    if (rank < size - 1) MPI_Send(item, ITEM_DOUBLES, MPI_DOUBLE, rank + 1, 0, MPI_COMM_WORLD);
  }
  return MPI_Finalize();
}
