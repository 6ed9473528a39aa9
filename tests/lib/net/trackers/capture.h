/* Keeps what a protocol's reader and writer give out. */
#pragma once

#include "net/protocol.h"
#include "suite.h"

#define MILLISECOND G_GUINT64_CONSTANT (1000000)

typedef struct {
  const PlugProtocol *protocol;
  PlugProtocolOptions options;
  gpointer reader, writer;
  GArray *readings;     /* of PlugReading */
  GPtrArray *datagrams; /* of GBytes */
  char *warning;        /* the writer's last, or NULL */
} Capture;

Capture *capture_new (const PlugProtocol *protocol);
void capture_free (Capture *capture);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Capture, capture_free)

/* Lets the time pass until @now. */
void capture_wait (Capture *capture, guint64 now);

/* FALSE if the datagram is not recognised, or is rejected. */
gboolean capture_receive (Capture *capture, const void *data, gsize size, guint64 arrival);

/* Receives all that the writer has sent. */
void capture_loop_back (Capture *capture);

const PlugReading *capture_get (const Capture *capture, guint index);

/* The values of a property such as "Hips.rotation", or NULL. */
const float *find_values (const PlugReading *reading, const char *name);

/* Gives a reader every prefix of a datagram and thousands of damaged copies, and checks that
 * whatever it emits has a sound header. */
void capture_receive_damaged (Capture *capture, const GByteArray *datagram);
