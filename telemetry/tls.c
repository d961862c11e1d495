// Runs mbedTLS over a timed socket, and puts its errors into words.
#include "telemetry/tls.h"

#include <errno.h>
#include <mbedtls/error.h>
#include <mbedtls/net_sockets.h>
#include <mbedtls/ssl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

#include "rts/logging.h"

struct tls {
    mbedtls_ssl_config config;
    mbedtls_ssl_context session;
    mbedtls_x509_crt authorities;
    mbedtls_x509_crt certificate;
    mbedtls_pk_context key;
    const struct timed_socket *socket;
    int socket_errno;
    char error[256];
};

// Debian, Alpine and Arch; Fedora; openSUSE; macOS.
static const char *const system_bundles[] = {"/etc/ssl/certs/ca-certificates.crt",
                                             "/etc/pki/tls/certs/ca-bundle.crt",
                                             "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"};

static const char *system_authorities(void) {
    const char *chosen = getenv("SSL_CERT_FILE");
    if (chosen && *chosen)
        return chosen;
    for (size_t i = 0; i < sizeof system_bundles / sizeof *system_bundles; i++)
        if (access(system_bundles[i], R_OK) == 0)
            return system_bundles[i];
    rts_fatal("Name a PEM file in OTEL_EXPORTER_OTLP_CERTIFICATE.",
              "This system has no certificate authorities to check an https receiver with");
}

static int fill_random(void *unused, unsigned char *data, size_t size) {
    (void)unused;
    return uv_random(NULL, NULL, data, size, 0, NULL);
}

// A positive status counts certificates of a bundle that mbedTLS has no use for.
static void require(struct tls *tls, int status, const char *subject) {
    if (status >= 0)
        return;
    const char *cause = strerror(errno);
    if (status != MBEDTLS_ERR_PK_FILE_IO_ERROR) {
        mbedtls_strerror(status, tls->error, sizeof tls->error);
        cause = tls->error;
    }
    rts_fatal(NULL, "Cannot set up TLS with %s: %s", subject, cause);
}

struct tls *telemetry_tls_new(struct arena *arena, const char *host, struct tls_files files) {
    struct tls *tls = TELEMETRY_NEW(arena, struct tls, 1);
    mbedtls_ssl_config *config = &tls->config;
    mbedtls_ssl_config_init(config);
    mbedtls_ssl_init(&tls->session);
    mbedtls_x509_crt_init(&tls->authorities);
    mbedtls_x509_crt_init(&tls->certificate);
    mbedtls_pk_init(&tls->key);

    require(tls,
            mbedtls_ssl_config_defaults(config, MBEDTLS_SSL_IS_CLIENT, MBEDTLS_SSL_TRANSPORT_STREAM,
                                        MBEDTLS_SSL_PRESET_DEFAULT),
            host);
    mbedtls_ssl_conf_rng(config, fill_random, NULL);
    mbedtls_ssl_conf_authmode(config, MBEDTLS_SSL_VERIFY_REQUIRED);
    const char *authorities = files.authorities ? files.authorities : system_authorities();
    require(tls, mbedtls_x509_crt_parse_file(&tls->authorities, authorities), authorities);
    mbedtls_ssl_conf_ca_chain(config, &tls->authorities, NULL);
    if (files.certificate) {
        require(tls, mbedtls_x509_crt_parse_file(&tls->certificate, files.certificate),
                files.certificate);
        require(tls, mbedtls_pk_parse_keyfile(&tls->key, files.key, NULL, fill_random, NULL),
                files.key);
        require(tls, mbedtls_ssl_conf_own_cert(config, &tls->certificate, &tls->key), files.key);
    }
    require(tls, mbedtls_ssl_setup(&tls->session, config), host);
    require(tls, mbedtls_ssl_set_hostname(&tls->session, host), host);
    return tls;
}

static int socket_result(struct tls *tls, ssize_t size) {
    if (size >= 0)
        return (int)size;
    tls->socket_errno = errno;
    return MBEDTLS_ERR_NET_CONN_RESET;
}

static int send_bytes(void *context, const unsigned char *data, size_t size) {
    struct tls *tls = context;
    return socket_result(tls, telemetry_socket_write(tls->socket, data, size));
}

static int receive_bytes(void *context, unsigned char *data, size_t size) {
    struct tls *tls = context;
    return socket_result(tls, telemetry_socket_read(tls->socket, data, size));
}

static int outcome(struct tls *tls, int status, const char **error) {
    if (status >= 0)
        return status;
    if (status == MBEDTLS_ERR_NET_CONN_RESET || status == MBEDTLS_ERR_SSL_CONN_EOF) {
        errno = status == MBEDTLS_ERR_SSL_CONN_EOF ? ECONNRESET : tls->socket_errno;
        *error = strerror(errno);
        return -1;
    }
    if (status == MBEDTLS_ERR_X509_CERT_VERIFY_FAILED)
        mbedtls_x509_crt_verify_info(tls->error, sizeof tls->error, "",
                                     mbedtls_ssl_get_verify_result(&tls->session));
    else
        mbedtls_strerror(status, tls->error, sizeof tls->error);
    tls->error[strcspn(tls->error, "\n")] = '\0';
    *error = tls->error;
    errno = EPROTO;
    return -1;
}

int telemetry_tls_handshake(struct tls *tls, struct timed_socket *socket, const char **error) {
    tls->socket = socket;
    mbedtls_ssl_set_bio(&tls->session, tls, send_bytes, receive_bytes, NULL);
    int status = mbedtls_ssl_session_reset(&tls->session);
    return outcome(tls, status == 0 ? mbedtls_ssl_handshake(&tls->session) : status, error);
}

ssize_t telemetry_tls_read(struct tls *tls, void *data, size_t size, const char **error) {
    int status = 0;
    do // Even on a socket that waits, a record without data ends this way.
        status = mbedtls_ssl_read(&tls->session, data, size);
    while (status == MBEDTLS_ERR_SSL_WANT_READ);
    return outcome(tls, status == MBEDTLS_ERR_SSL_PEER_CLOSE_NOTIFY ? 0 : status, error);
}

ssize_t telemetry_tls_write(struct tls *tls, const void *data, size_t size, const char **error) {
    return outcome(tls, mbedtls_ssl_write(&tls->session, data, size), error);
}
