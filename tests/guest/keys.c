/* Puts the terminal in raw mode, leaves it so, and prints each byte typed until a q. */
#include <poll.h>
#include <stdio.h>
#include <termios.h>
#include <unistd.h>

int main(void)
{
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    struct termios settings;
    char byte = 0;

    tcgetattr(STDIN_FILENO, &settings);
    settings.c_lflag &= ~(ICANON | ECHO);
    settings.c_cc[VMIN] = 0;
    tcsetattr(STDIN_FILENO, TCSANOW, &settings);
    printf("idle: poll %d, read %zd\n", poll(&input, 1, 10), read(STDIN_FILENO, &byte, 1));

    while (byte != 'q' && poll(&input, 1, -1) == 1 && read(STDIN_FILENO, &byte, 1) == 1)
        printf("%02x ", byte);
    puts("end");
    return 0;
}
