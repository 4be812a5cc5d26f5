/* Makes each entry into the library wait for its test. The compiler calls these two hooks around
 * every function, so no callback is missed. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef GATED
#define HOOK __attribute__((no_instrument_function, visibility("hidden")))

static _Thread_local int depth;

HOOK void __cyg_profile_func_enter(void* function, void* caller) {
  (void)function, (void)caller;
  if (depth++ > 0) return;
  int gate = open(getenv("GATE"), O_RDONLY);
  int ask = openat(gate, "ask", O_WRONLY);
  int answer = openat(gate, "answer", O_RDONLY);
  char byte = 0;
  if (write(ask, &byte, 1) != 1 || read(answer, &byte, 1) != 1) {
    perror("test_library: the gate");
    abort();
  }
  close(answer);
  close(ask);
  close(gate);
}

HOOK void __cyg_profile_func_exit(void* function, void* caller) {
  (void)function, (void)caller;
  depth--;
}

/* Loading is an entry too. */
__attribute__((constructor, noinline)) static void on_load(void) {}
#endif
