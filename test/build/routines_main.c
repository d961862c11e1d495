// Uses the C library's memory routines, and a division that links Zig's compiler_rt.
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
    char text[64];
    size_t length = strlen(argv[1]);
    if (argc != 2 || length >= sizeof text / 2)
        return 1;
    memset(text, '-', 2 * length);
    memcpy(text, argv[1], length);
    memmove(text + 1, text, length);
    text[2 * length] = '\0';
    unsigned __int128 wide = (unsigned __int128)length << 64;
    printf("%s %d %d\n", text, memcmp(text, argv[1], length) < 0, (int)(wide / (wide - argc)));
    return 0;
}
