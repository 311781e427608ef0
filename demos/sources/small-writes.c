/* Writes the same mebibyte twice: a record at a time, and in one piece. */
#include <fcntl.h>
#include <unistd.h>

enum { BYTES = 1 << 20, RECORD_BYTES = 128 };

static char data[BYTES];

static int save(const char *name, int piece) {
  int file = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0644);
  for (int done = 0; done < BYTES; done += piece) {
    if (write(file, data + done, piece) != piece) return 1;
  }
  return close(file);
}

int main(void) {
  return save("by-record.dat", RECORD_BYTES) || save("at-once.dat", BYTES);
}
