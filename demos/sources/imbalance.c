/* Work on a triangular matrix, whose later rows are longer. Each rank takes a block of rows. */
#include <mpi.h>

enum { ROWS = 1200, STEPS = 10, FLOPS_PER_CELL = 100 };

int main(int argc, char **argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  double cells = 0, total;
  for (int row = 0; row < ROWS; row++) {
    if (row * size / ROWS == rank) cells += row + 1;
  }
  for (int step = 0; step < STEPS; step++) {
    smpi_execute_flops_benched(cells * FLOPS_PER_CELL);
    MPI_Allreduce(&cells, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  }
  return MPI_Finalize();
}
