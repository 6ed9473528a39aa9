#include "gstplugsocket.h"

#include <errno.h>
#include <gio/gnetworking.h>
#include <ifaddrs.h>
#include <time.h>

#ifdef SO_MEMINFO
#include <linux/sock_diag.h>
#endif

/* Enough for every player to send a header at once, or for a frame of the largest size. */
#define RECEIVE_BUFFER_SIZE (8 << 20)

static const guint8 ipv4_prefix[12] = { [10] = 0xff, [11] = 0xff };

static GInetAddress *
get_host (GSocketAddress *address)
{
  return g_inet_socket_address_get_address (G_INET_SOCKET_ADDRESS (address));
}

static GList *
look_up (const char *host, GError **error)
{
  g_autoptr (GResolver) resolver = g_resolver_get_default ();
  GList *addresses = g_resolver_lookup_by_name (resolver, host, NULL, NULL);

  if (addresses == NULL)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_HOST_NOT_FOUND,
        "the host \"%s\" cannot be resolved to an address", host);
  return addresses;
}

/* IPv4 is preferred, since a name such as localhost has both kinds and most trackers only that. */
static GSocketAddress *
resolve (const char *host, int port, GError **error)
{
  GSocketAddress *literal = g_inet_socket_address_new_from_string (host, (guint) port);

  if (literal != NULL)
    return literal;

  g_autolist (GInetAddress) addresses = look_up (host, error);

  if (addresses == NULL)
    return NULL;
  for (GList *link = addresses; link != NULL; link = link->next) {
    if (g_inet_address_get_family (link->data) == G_SOCKET_FAMILY_IPV4)
      return g_inet_socket_address_new (link->data, (guint16) port);
  }
  return g_inet_socket_address_new (addresses->data, (guint16) port);
}

static gboolean
check_interface (const char *interface, GError **error)
{
  if (interface == NULL || if_nametoindex (interface) != 0)
    return TRUE;
  g_set_error (
      error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "there is no network interface \"%s\"", interface);
  return FALSE;
}

static gboolean
bind_to_interface (GSocket *socket, const char *interface, GError **error)
{
  if (interface == NULL)
    return TRUE;
#ifdef SO_BINDTODEVICE
  if (setsockopt (g_socket_get_fd (socket), SOL_SOCKET, SO_BINDTODEVICE, interface,
          (socklen_t) strlen (interface)) == 0)
    return TRUE;
#else
  errno = ENOTSUP;
#endif
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, "the interface \"%s\" cannot be chosen: %s",
      interface, g_strerror (errno));
  return FALSE;
}

static GSocket *
open_socket (GSocketFamily family, GError **error)
{
  return g_socket_new (family, G_SOCKET_TYPE_DATAGRAM, G_SOCKET_PROTOCOL_UDP, error);
}

static GSocketAddress *
make_any_address (int port)
{
  g_autoptr (GSocket) probe = open_socket (G_SOCKET_FAMILY_IPV6, NULL);
  g_autoptr (GInetAddress) any =
      g_inet_address_new_any (probe != NULL ? G_SOCKET_FAMILY_IPV6 : G_SOCKET_FAMILY_IPV4);

  return g_inet_socket_address_new (any, (guint16) port);
}

/* These options are all optional, so errors are ignored. */
static void
tune_for_listening (GSocket *socket)
{
  if (g_socket_get_family (socket) == G_SOCKET_FAMILY_IPV6)
    g_socket_set_option (socket, IPPROTO_IPV6, IPV6_V6ONLY, FALSE, NULL);
  g_socket_set_option (socket, SOL_SOCKET, SO_RCVBUF, RECEIVE_BUFFER_SIZE, NULL);
#ifdef SO_RCVBUFFORCE
  /* With CAP_NET_ADMIN, this can exceed the system's limit, which is often just 200 KB. */
  g_socket_set_option (socket, SOL_SOCKET, SO_RCVBUFFORCE, RECEIVE_BUFFER_SIZE, NULL);
#endif
#ifdef SO_TIMESTAMPNS
  g_socket_set_option (socket, SOL_SOCKET, SO_TIMESTAMPNS, TRUE, NULL);
#endif
#ifdef SO_RXQ_OVFL
  g_socket_set_option (socket, SOL_SOCKET, SO_RXQ_OVFL, TRUE, NULL);
#endif
}

static gboolean
bind_socket (
    GSocket *socket, GSocketAddress *address, const GstPlugEndpoint *endpoint, GError **error)
{
  g_autoptr (GError) cause = NULL;

  if (g_socket_bind (socket, address, endpoint->reuse, &cause))
    return TRUE;
  if (g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_ADDRESS_IN_USE))
    g_set_error (error, G_IO_ERROR, cause->code,
        "UDP port %d is already in use: choose another, or set reuse on every receiver of it",
        endpoint->port);
  else
    g_set_error (error, G_IO_ERROR, cause->code, "cannot listen on UDP port %d: %s", endpoint->port,
        cause->message);
  return FALSE;
}

GSocket *
gst_plug_socket_listen (const GstPlugEndpoint *endpoint, GError **error)
{
  g_autoptr (GSocketAddress) address = endpoint->host != NULL
      ? resolve (endpoint->host, endpoint->port, error)
      : make_any_address (endpoint->port);

  if (address == NULL || !check_interface (endpoint->interface, error))
    return NULL;

  g_autoptr (GSocket) socket = open_socket (g_socket_address_get_family (address), error);
  GInetAddress *host = get_host (address);

  if (socket == NULL)
    return NULL;
  tune_for_listening (socket);
  if (!bind_to_interface (socket, endpoint->interface, error) ||
      !bind_socket (socket, address, endpoint, error))
    return NULL;
  if (g_inet_address_get_is_multicast (host) &&
      !g_socket_join_multicast_group (socket, host, FALSE, endpoint->interface, error)) {
    g_prefix_error (error, "cannot listen to the group %s: ", endpoint->host);
    return NULL;
  }
  return g_steal_pointer (&socket);
}

int
gst_plug_socket_get_port (GSocket *socket)
{
  g_autoptr (GSocketAddress) address = g_socket_get_local_address (socket, NULL);

  return address != NULL ? g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (address)) : 0;
}

/* The broadcast address of @interface, or if that is NULL, of the first one that has any. */
static GSocketAddress *
find_broadcast_address (const char *interface, int port)
{
  GSocketAddress *found = NULL;
  struct ifaddrs *all;

  if (getifaddrs (&all) != 0)
    return NULL;
  for (const struct ifaddrs *each = all; each != NULL && found == NULL; each = each->ifa_next) {
    const guint able = IFF_UP | IFF_BROADCAST;
    gboolean is_chosen = interface != NULL ? g_str_equal (each->ifa_name, interface)
                                           : (each->ifa_flags & able) == able;

    if (!is_chosen || each->ifa_addr == NULL || each->ifa_addr->sa_family != AF_INET)
      continue;

    /* Worked out from the netmask, since it may not have been configured. */
    struct sockaddr_in native = *(const struct sockaddr_in *) each->ifa_addr;

    native.sin_addr.s_addr |= ~((const struct sockaddr_in *) each->ifa_netmask)->sin_addr.s_addr;
    native.sin_port = g_htons ((guint16) port);
    found = g_socket_address_new_from_native (&native, sizeof native);
  }
  freeifaddrs (all);
  return found;
}

/* Connecting sends nothing. It only looks for a route. */
static gboolean
has_route (GSocketAddress *address)
{
  g_autoptr (GSocket) probe = open_socket (G_SOCKET_FAMILY_IPV4, NULL);

  if (probe == NULL)
    return FALSE;
  g_socket_set_broadcast (probe, TRUE);
  return g_socket_connect (probe, address, NULL, NULL);
}

static GSocketAddress *
choose_broadcast_address (const GstPlugEndpoint *endpoint, GError **error)
{
  g_autoptr (GSocketAddress) everyone = resolve ("255.255.255.255", endpoint->port, NULL);

  if (endpoint->interface == NULL && has_route (everyone))
    return g_steal_pointer (&everyone);

  GSocketAddress *address = find_broadcast_address (endpoint->interface, endpoint->port);

  if (address == NULL && endpoint->interface != NULL)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
        "cannot broadcast: the interface \"%s\" has no IPv4 address", endpoint->interface);
  else if (address == NULL)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
        "cannot broadcast: no network interface is up with an IPv4 address");
  return address;
}

GSocket *
gst_plug_socket_open_sender (
    const GstPlugEndpoint *endpoint, GSocketAddress **destination, GError **error)
{
  if (!check_interface (endpoint->interface, error))
    return NULL;

  g_autoptr (GSocketAddress) address = endpoint->broadcast
      ? choose_broadcast_address (endpoint, error)
      : resolve (endpoint->host != NULL ? endpoint->host : "", endpoint->port, error);

  if (address == NULL)
    return NULL;

  g_autoptr (GSocket) socket = open_socket (g_socket_address_get_family (address), error);

  if (socket == NULL || !bind_to_interface (socket, endpoint->interface, error))
    return NULL;

  /* The host may be a broadcast address too. */
  g_socket_set_broadcast (socket, TRUE);
  if (g_inet_address_get_is_multicast (get_host (address)))
    g_socket_set_multicast_ttl (socket, (guint) endpoint->multicast_ttl);
  *destination = g_steal_pointer (&address);
  return g_steal_pointer (&socket);
}

typedef union {
  struct sockaddr any;
  struct sockaddr_in v4;
  struct sockaddr_in6 v6;
} NativeAddress;

static PlugAddress
convert_address (const NativeAddress *native)
{
  PlugAddress address;

  if (native->any.sa_family == AF_INET6) {
    memcpy (address.host, &native->v6.sin6_addr, sizeof address.host);
    address.port = g_ntohs (native->v6.sin6_port);
  } else {
    memcpy (address.host, ipv4_prefix, sizeof ipv4_prefix);
    memcpy (address.host + sizeof ipv4_prefix, &native->v4.sin_addr, 4);
    address.port = g_ntohs (native->v4.sin_port);
  }
  return address;
}

static void
read_control (const struct cmsghdr *control, GstPlugArrival *arrival)
{
#ifdef SO_TIMESTAMPNS
  if (control->cmsg_level == SOL_SOCKET && control->cmsg_type == SCM_TIMESTAMPNS) {
    struct timespec stamp;

    memcpy (&stamp, CMSG_DATA (control), sizeof stamp);
    arrival->real_time = (gint64) stamp.tv_sec * G_USEC_PER_SEC * 1000 + stamp.tv_nsec;
  }
#endif
#ifdef SO_RXQ_OVFL
  if (control->cmsg_level == SOL_SOCKET && control->cmsg_type == SO_RXQ_OVFL)
    memcpy (&arrival->n_overflowed, CMSG_DATA (control), sizeof arrival->n_overflowed);
#endif
}

/* GIO has no type for the message that holds the time, and would allocate for each address. */
gssize
gst_plug_socket_read (GSocket *socket, guint8 *data, gsize size, GstPlugArrival *arrival)
{
  union {
    struct cmsghdr alignment;
    guint8 bytes[CMSG_SPACE (sizeof (struct timespec)) + CMSG_SPACE (sizeof (guint32))];
  } control;
  NativeAddress native = { 0 };
  struct iovec vector = { data, size };
  struct msghdr message = { .msg_name = &native,
    .msg_namelen = sizeof native,
    .msg_iov = &vector,
    .msg_iovlen = 1,
    .msg_control = &control,
    .msg_controllen = sizeof control };
  gssize n_read = recvmsg (g_socket_get_fd (socket), &message, MSG_DONTWAIT);

  if (n_read >= 0) {
    *arrival = (GstPlugArrival){ .from = convert_address (&native) };
    for (struct cmsghdr *each = CMSG_FIRSTHDR (&message); each != NULL;
         each = CMSG_NXTHDR (&message, each))
      read_control (each, arrival);
  }
  return n_read;
}

guint32
gst_plug_socket_count_overflowed (GSocket *socket)
{
#ifdef SO_MEMINFO
  guint32 counts[SK_MEMINFO_VARS] = { 0 };
  socklen_t size = sizeof counts;

  if (getsockopt (g_socket_get_fd (socket), SOL_SOCKET, SO_MEMINFO, counts, &size) == 0)
    return counts[SK_MEMINFO_DROPS];
#endif
  return 0;
}

gboolean
gst_plug_address_look_up (const char *host, GArray *addresses, GError **error)
{
  g_autolist (GInetAddress) found = look_up (host, error);

  for (GList *link = found; link != NULL; link = link->next) {
    PlugAddress address = { 0 };
    gsize size = g_inet_address_get_native_size (link->data);

    memcpy (address.host, ipv4_prefix, sizeof ipv4_prefix);
    memcpy (address.host + sizeof address.host - size, g_inet_address_to_bytes (link->data), size);
    g_array_append_val (addresses, address);
  }
  return found != NULL;
}

static GInetAddress *
make_host (const PlugAddress *address)
{
  return memcmp (address->host, ipv4_prefix, sizeof ipv4_prefix) == 0
      ? g_inet_address_new_from_bytes (address->host + sizeof ipv4_prefix, G_SOCKET_FAMILY_IPV4)
      : g_inet_address_new_from_bytes (address->host, G_SOCKET_FAMILY_IPV6);
}

char *
gst_plug_address_to_string (const PlugAddress *address)
{
  g_autoptr (GInetAddress) host = make_host (address);
  g_autoptr (GSocketAddress) whole = g_inet_socket_address_new (host, address->port);

  return g_socket_connectable_to_string (G_SOCKET_CONNECTABLE (whole));
}

char *
gst_plug_address_host_to_string (const PlugAddress *address)
{
  g_autoptr (GInetAddress) host = make_host (address);

  return g_inet_address_to_string (host);
}
