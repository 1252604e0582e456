// A Perudo bot that plays a legal move at random, and does as little else as it can.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    char *line = NULL, *moves[400];
    size_t size = 0;
    while (getline(&line, &size, stdin) > 0) {
        char *at = strstr(line, "\"legal_actions\":[");
        if (!at) continue;  // the end of a match takes no answer
        char *end = strchr(at, ']');
        int count = 0;
        while ((at = memchr(at + 1, '{', end - at))) moves[count++] = at;
        uint64_t seed = strtoull(strstr(line, "\"seed\":") + 7, NULL, 10);
        char *move = moves[((seed + (end - moves[0])) * 0x9E3779B97F4A7C15u >> 32) % count];
        printf("%.*s\n", (int)(strchr(move, '}') - move + 1), move);
        fflush(stdout);
    }
}
