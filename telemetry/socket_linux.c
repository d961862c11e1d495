// Makes sockets with their flags set from the start, so that no child process can inherit one.
#include <sys/socket.h>

#include "telemetry/socket.h"

int telemetry_socket_open(int family) {
    return socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

int telemetry_socket_accept(int listener) {
    return accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
}
