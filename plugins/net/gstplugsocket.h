/* Opening UDP sockets, and reading them with the time at which each datagram came. Errors are
 * worded for users. */
#pragma once

#include "net/receiver.h"

#include <gio/gio.h>

typedef struct {
  const char *host; /* a name or an address; for listening, NULL is every address */
  int port;
  const char *interface; /* or NULL */
  gboolean reuse;        /* listening */
  gboolean broadcast;    /* sending: to the interface's broadcast address, not @host */
  int multicast_ttl;     /* sending */
} GstPlugEndpoint;

/* Joins the group, if @host is a multicast address. */
GSocket *gst_plug_socket_listen (const GstPlugEndpoint *endpoint, GError **error);

int gst_plug_socket_get_port (GSocket *socket);

/* The socket is not connected, so that a receiver that is not there causes no error. */
GSocket *gst_plug_socket_open_sender (
    const GstPlugEndpoint *endpoint, GSocketAddress **destination, GError **error);

/* The last two are 0 where the system does not say. */
typedef struct {
  PlugAddress from;
  gint64 real_time;     /* at which it came, in nanoseconds since 1970 */
  guint32 n_overflowed; /* as gst_plug_socket_count_overflowed() would have said then */
} GstPlugArrival;

/* Does not block: -1 if nothing waits. */
gssize gst_plug_socket_read (GSocket *socket, guint8 *data, gsize size, GstPlugArrival *arrival);

/* How many datagrams the system has dropped because the socket's buffer was full. */
guint32 gst_plug_socket_count_overflowed (GSocket *socket);

/* Appends every address of @host to @addresses, an array of PlugAddress. */
gboolean gst_plug_address_look_up (const char *host, GArray *addresses, GError **error);

/* With the port, and without. */
char *gst_plug_address_to_string (const PlugAddress *address);
char *gst_plug_address_host_to_string (const PlugAddress *address);
