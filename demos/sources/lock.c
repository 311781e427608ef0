/* Four threads do most of their work under one lock. The work is sleep, so any number of cores gives the same picture. */
#include <pthread.h>
#include <unistd.h>

enum { THREADS = 4, ROUNDS = 12 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *work(void *unused) {
  for (int round = 0; round < ROUNDS; round++) {
    usleep(1000);
    pthread_mutex_lock(&lock);
    usleep(4000);
    pthread_mutex_unlock(&lock);
  }
  return unused;
}

int main(void) {
  pthread_t threads[THREADS - 1];
  for (int index = 0; index < THREADS - 1; index++) pthread_create(&threads[index], NULL, work, NULL);
  work(NULL);
  for (int index = 0; index < THREADS - 1; index++) pthread_join(threads[index], NULL);
  return 0;
}
