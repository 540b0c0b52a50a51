// The kernel is asked through sock_diag(7), as `ss` asks it. /proc/net/tcp says the same, but can
// skip a line while other sockets come and go.
#include "programs/pnacl-serve/peer.h"

#include "base/file.h"

#include <arpa/inet.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>

static bool describe_socket(const struct inet_diag_sockid *id, struct inet_diag_msg *description)
{
    struct {
        struct nlmsghdr header;
        struct inet_diag_req_v2 body;
    } request = {{.nlmsg_len = sizeof request,
                  .nlmsg_type = SOCK_DIAG_BY_FAMILY,
                  .nlmsg_flags = NLM_F_REQUEST},
                 {.sdiag_family = AF_INET, .sdiag_protocol = IPPROTO_TCP, .id = *id}};
    struct {
        struct nlmsghdr header;
        struct inet_diag_msg body;
    } answer;
    AUTO_CLOSE int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    if (kernel < 0 || send(kernel, &request, sizeof request, 0) != sizeof request)
        return false;
    if (recv(kernel, &answer, sizeof answer, 0) != sizeof answer)
        return false;
    *description = answer.body;
    return answer.header.nlmsg_type == SOCK_DIAG_BY_FAMILY;
}

bool peer_is_trusted(const char *address, uint16_t port, uint16_t our_port)
{
    struct inet_diag_sockid id = {.idiag_sport = htons(port),
                                  .idiag_dport = htons(our_port),
                                  .idiag_src = {inet_addr(address)},
                                  .idiag_dst = {htonl(INADDR_LOOPBACK)},
                                  .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}};
    struct inet_diag_msg peer;
    if (!describe_socket(&id, &peer))
        return false;
    // A socket that has been closed has no inode, and seems to be root's. Once it has gone, the
    // kernel answers with any listener on its port.
    if (peer.idiag_inode == 0 || peer.id.idiag_dport != id.idiag_dport)
        return false;
    return peer.idiag_uid == geteuid() || peer.idiag_uid == 0;
}
