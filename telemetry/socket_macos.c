// Makes sockets and then sets their flags, as macOS has no call that does both.
#include <fcntl.h>
#include <sys/socket.h>

#include "telemetry/socket.h"

static int with_flags(int descriptor) {
    if (descriptor >= 0) {
        fcntl(descriptor, F_SETFD, FD_CLOEXEC);
        fcntl(descriptor, F_SETFL, O_NONBLOCK);
        // Here SIGPIPE goes to the whole process, so blocking it in our threads is not enough.
        setsockopt(descriptor, SOL_SOCKET, SO_NOSIGPIPE, &(int){1}, sizeof(int));
    }
    return descriptor;
}

int telemetry_socket_open(int family) {
    return with_flags(socket(family, SOCK_STREAM, 0));
}

int telemetry_socket_accept(int listener) {
    return with_flags(accept(listener, NULL, NULL));
}
