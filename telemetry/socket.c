// Listens, connects, reads and writes, with deadlines.
#include "telemetry/socket.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "telemetry/deadline.h"

#define BACKLOG 128

static struct addrinfo *resolve(struct address address, const char **error) {
    struct addrinfo wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found = NULL;
    int status = getaddrinfo(address.host, address.port, &wanted, &found);
    if (status == 0)
        return found;
    *error = status == EAI_SYSTEM ? strerror(errno) : gai_strerror(status);
    return NULL;
}

// Closes a socket whose set-up failed, and keeps errno.
static int give_up(int descriptor, const char **error) {
    int cause = errno;
    *error = strerror(cause);
    if (descriptor >= 0)
        close(descriptor);
    errno = cause;
    return -1;
}

static int enable(int descriptor, int level, int option) {
    return setsockopt(descriptor, level, option, &(int){1}, sizeof(int));
}

static int listen_at(const struct sockaddr *address, socklen_t size, const char **error) {
    int listener = telemetry_socket_open(address->sa_family);
    if (listener < 0 || enable(listener, SOL_SOCKET, SO_REUSEADDR) != 0 ||
        bind(listener, address, size) != 0 || listen(listener, BACKLOG) != 0)
        return give_up(listener, error);
    return listener;
}

int telemetry_listen_tcp(struct address address, const char **error) {
    struct addrinfo *found = resolve(address, error);
    if (!found)
        return -1;
    int listener = -1;
    for (const struct addrinfo *at = found; at; at = at->ai_next) {
        listener = listen_at(at->ai_addr, at->ai_addrlen, error);
        // Moving on from a busy port would leave two programs behind one name.
        if (listener >= 0 || errno == EADDRINUSE)
            break;
    }
    freeaddrinfo(found);
    return listener;
}

int telemetry_listen_unix(const char *path, const char **error) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t size = strlen(path) + 1;
    if (size == 1 || size > sizeof address.sun_path) {
        errno = size == 1 ? ENOENT : ENAMETOOLONG;
        return give_up(-1, error);
    }
    memcpy(address.sun_path, path, size);
    struct stat old;
    if (lstat(path, &old) == 0) {
        errno = EEXIST;
        bool expendable = S_ISSOCK(old.st_mode) || (S_ISREG(old.st_mode) && old.st_size == 0);
        if (!expendable || unlink(path) != 0)
            return give_up(-1, error);
    }
    return listen_at((const struct sockaddr *)&address, sizeof address, error);
}

static bool wait_for(const struct timed_socket *socket, short events) {
    struct pollfd ready = {.fd = socket->descriptor, .events = events};
    while (gc_now_ns() < socket->deadline_ns)
        if (poll(&ready, 1, telemetry_poll_ms(socket->deadline_ns)) > 0)
            return true;
    errno = ETIMEDOUT;
    return false;
}

static bool connect_to(const struct timed_socket *socket, const struct addrinfo *peer) {
    int descriptor = socket->descriptor;
    if (descriptor < 0 || enable(descriptor, IPPROTO_TCP, TCP_NODELAY) != 0)
        return false;
    if (connect(descriptor, peer->ai_addr, peer->ai_addrlen) == 0)
        return true;
    int outcome = 0;
    if (errno != EINPROGRESS || !wait_for(socket, POLLOUT) ||
        getsockopt(descriptor, SOL_SOCKET, SO_ERROR, &outcome, &(socklen_t){sizeof outcome}) != 0)
        return false;
    errno = outcome;
    return outcome == 0;
}

int telemetry_connect(struct timed_socket *socket, struct address address, const char **error) {
    socket->descriptor = -1;
    struct addrinfo *found = resolve(address, error);
    if (!found)
        return -1;
    for (const struct addrinfo *peer = found; peer && socket->descriptor < 0;
         peer = peer->ai_next) {
        struct timed_socket attempt = {telemetry_socket_open(peer->ai_family), socket->deadline_ns};
        // An address that drops packets must leave time for the next.
        if (peer->ai_next)
            attempt.deadline_ns = attempt.deadline_ns / 2 + gc_now_ns() / 2;
        socket->descriptor =
            connect_to(&attempt, peer) ? attempt.descriptor : give_up(attempt.descriptor, error);
    }
    freeaddrinfo(found);
    return socket->descriptor;
}

ssize_t telemetry_socket_read(const struct timed_socket *socket, void *data, size_t size) {
    while (wait_for(socket, POLLIN)) {
        ssize_t done = read(socket->descriptor, data, size);
        if (done >= 0 || errno != EAGAIN)
            return done;
    }
    return -1;
}

ssize_t telemetry_socket_write(const struct timed_socket *socket, const void *data, size_t size) {
    while (wait_for(socket, POLLOUT)) {
        ssize_t done = write(socket->descriptor, data, size);
        if (done >= 0 || errno != EAGAIN)
            return done;
    }
    return -1;
}
