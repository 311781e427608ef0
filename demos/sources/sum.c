/* Adds up a vector over all ranks after each step: by way of rank 0, or with "collective" in one MPI_Allreduce. */
#include <mpi.h>
#include <string.h>

enum { STEPS = 6, DOUBLES = 1 << 15 };

static double own[DOUBLES], sum[DOUBLES], other[DOUBLES];

static void sum_by_hand(int rank, int size) {
  if (rank > 0) {
    MPI_Send(own, DOUBLES, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
    MPI_Recv(sum, DOUBLES, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return;
  }
  memcpy(sum, own, sizeof sum);
  for (int peer = 1; peer < size; peer++) {
    MPI_Recv(other, DOUBLES, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int index = 0; index < DOUBLES; index++) sum[index] += other[index];
  }
  for (int peer = 1; peer < size; peer++) MPI_Send(sum, DOUBLES, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD);
}

int main(int argc, char **argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (int step = 0; step < STEPS; step++) {
    smpi_execute_flops_benched(8e6);
    if (argc > 1 && strcmp(argv[1], "collective") == 0) {
      MPI_Allreduce(own, sum, DOUBLES, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    } else {
      sum_by_hand(rank, size);
    }
  }
  return MPI_Finalize();
}
