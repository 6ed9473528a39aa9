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
GSocket *gst_plug_socket_aim (
    const GstPlugEndpoint *endpoint, GSocketAddress **destination, GError **error);

/* Does not block: -1 if nothing waits. @age is how many nanoseconds the datagram has waited, or 0
 * where the system does not say. */
gssize gst_plug_socket_read (
    GSocket *socket, guint8 *data, gsize size, PlugAddress *from, guint64 *age);

char *gst_plug_address_to_string (const PlugAddress *address);
