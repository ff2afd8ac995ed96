/* Preloaded into BlueALSA, so that its audio links are Unix sockets and it needs no radio.
 * SCO_SHIM_SOCKET is where it listens, and SCO_SHIM_PEER is the phone's Bluetooth address. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

#define REAL(name) ((int (*)())dlsym(RTLD_NEXT, #name))

enum { PROTOCOL_SCO = 2, LEVEL_SCO = 17, LEVEL_BLUETOOTH = 274, PACKET_BYTES = 48 };

struct adapter { /* the start of struct hci_dev_info */
    uint16_t id;
    char name[8];
    uint8_t address[6];
    uint32_t flags;
    uint8_t type, features[8];
};

static int listener = -1;

int socket(int domain, int type, int protocol) {
    if (domain != AF_BLUETOOTH)
        return REAL(socket)(domain, type, protocol);
    if (protocol == PROTOCOL_SCO)
        return REAL(socket)(AF_UNIX, SOCK_SEQPACKET, 0);
    errno = EAFNOSUPPORT; /* the machine's own radio is left alone */
    return -1;
}

int bind(int fd, __CONST_SOCKADDR_ARG address, socklen_t size) {
    if (address.__sockaddr__->sa_family != AF_BLUETOOTH)
        return REAL(bind)(fd, address.__sockaddr__, size);
    struct sockaddr_un path = {AF_UNIX};
    snprintf(path.sun_path, sizeof path.sun_path, "%s", getenv("SCO_SHIM_SOCKET"));
    remove(path.sun_path);
    listener = fd;
    return REAL(bind)(fd, &path, sizeof path);
}

int accept(int fd, __SOCKADDR_ARG address, socklen_t *size) {
    if (fd != listener)
        return REAL(accept)(fd, address.__sockaddr__, size);
    uint8_t *peer = (uint8_t *)address.__sockaddr__->sa_data;
    sscanf(getenv("SCO_SHIM_PEER"), "%hhx:%hhx:%hhx:%hhx:%hhx:%hhx",
           peer + 5, peer + 4, peer + 3, peer + 2, peer + 1, peer);
    return REAL(accept)(fd, NULL, NULL);
}

int getsockopt(int fd, int level, int name, void *value, socklen_t *size) {
    if (level != LEVEL_SCO && level != LEVEL_BLUETOOTH)
        return REAL(getsockopt)(fd, level, name, value, size);
    if (level == LEVEL_SCO)
        *(uint16_t *)value = PACKET_BYTES;
    return 0;
}

int setsockopt(int fd, int level, int name, const void *value, socklen_t size) {
    return level == LEVEL_BLUETOOTH ? 0 : REAL(setsockopt)(fd, level, name, value, size);
}

int hci_devba(int id, void *address) {
    memset(address, 0, 6);
    return 0;
}

int hci_devinfo(int id, struct adapter *adapter) {
    /* Transparent and extended links are what mSBC needs. The type is UART, like a Pi's. */
    *adapter = (struct adapter){.name = "hci0", .type = 3, .features = {[2] = 0x08, [3] = 0x80}};
    return 0;
}
