/* Linked into the aarch64 tests, so that a program under qemu-user can start another.
   Ours are started by path, and the host's own programs by name. */
#include <spawn.h>
#include <string.h>

enum { MOST_WORDS = 64 };
static char qemu[] = "/usr/bin/qemu-aarch64";

int __real_posix_spawnp(pid_t *, const char *, const void *, const void *, char *const *, char *const *);
int __real_execvp(const char *, char *const *);

static char *const *through_qemu(char *const *words, char **room) {
    if (!strchr(words[0], '/')) return words;
    room[0] = qemu;
    for (int i = 0; words[i] && i + 2 < MOST_WORDS; i++) room[i + 1] = words[i];
    return room;
}

int __wrap_posix_spawnp(pid_t *id, const char *file, const void *actions, const void *attributes,
                        char *const *words, char *const *environment) {
    char *room[MOST_WORDS] = {0};
    words = through_qemu(words, room);
    return __real_posix_spawnp(id, words[0], actions, attributes, words, environment);
}

int __wrap_execvp(const char *file, char *const *words) {
    char *room[MOST_WORDS] = {0};
    words = through_qemu(words, room);
    return __real_execvp(words[0], words);
}
