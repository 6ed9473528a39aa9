/* A datagram format that carries plain frames, in both directions.
 *
 * A protocol only translates. Telling senders apart, dropping duplicates, reordering, recovering
 * the sender's clock and noticing silence are the same for all, and are done by net/receiver.h.
 * Times are nanoseconds.
 */
#pragma once

#include "base/units.h"
#include "model/header.h"
#include "net/tally.h"

#include <math.h>

/* No datagram that Plug sends is larger, unless a protocol or an option demands it. */
#define PLUG_DATAGRAM_SIZE 1200

typedef enum {
  PLUG_TIMESTAMP_SECONDS,      /* float32 */
  PLUG_TIMESTAMP_MILLISECONDS, /* uint32 */
} PlugTimestampFormat;

/* A note says what a writer has guessed, and a warning what it leaves out. */
typedef void (*PlugWriterReportFunc) (gpointer user_data, const char *text, gboolean is_warning);

/* What users can set. All zeros are the defaults. Options outlive their readers and writers. */
typedef struct {
  GStrv bones;                          /* avatar */
  GStrv shapes;                         /* avatar */
  PlugTimestampFormat timestamp_format; /* avatar */
  gboolean swap_left_right;             /* livelink: exchange the two disputed pairs of values */
  gboolean single_bundle;               /* vmc: send each frame as one datagram, however large */
  PlugWriterReportFunc report;          /* or NULL; it is given the writer's user data */

  /* The sender and the receiver set these in their own copies. */
  guint32 seed;        /* livelink: makes the device id unique */
  PlugTally *unstored; /* where readers count what they leave out, or NULL */
} PlugProtocolOptions;

/* Who a datagram says it is from. With neither field, senders are told apart by their address. */
typedef struct {
  guint player_id;      /* 1 to 255, or 0 */
  const guint8 *device; /* bytes of the datagram that stay the same when the sender restarts */
  gsize device_size;
  gboolean device_is_shared; /* others may give the same, so the address must tell them apart */

  /* What a clock that starts with the sending program reads, if the datagram says. */
  gboolean has_uptime;
  gint64 uptime;
} PlugIdentity;

/* A frame or a gap, as a sender gave it. */
typedef struct {
  /* Sealed. The receiver takes a reference, and compares pointers first, so keep one header for as
   * long as it holds. Its name is the sender's, if it has one. The receiver sets the player id. */
  PlugHeader *header;
  const float *values; /* NULL if the sender says that it measured nothing */
  guint64 arrival;     /* of the datagram with its time, or else of its first */

  gboolean has_time;
  gint64 time;        /* on the sender's clock, which may jump */
  guint64 resolution; /* the step of that clock at @time, or 0 if it is too fine to matter */

  guint32 sequence;      /* for PLUG_ORDER_SEQUENCE; may wrap */
  gboolean follows_loss; /* the reader itself knows that the frame before was lost */
} PlugReading;

/* Gives @reading a time that was sent as float32, and is small enough to count in nanoseconds. */
static inline void
plug_reading_set_seconds (PlugReading *reading, float seconds)
{
  double step = nextafterf (fabsf (seconds), INFINITY) - fabsf (seconds);

  reading->has_time = TRUE;
  reading->time = llround ((double) seconds * PLUG_SECOND);
  reading->resolution = (guint64) (step * PLUG_SECOND);
}

/* Neither keeps the pointer that it is given. */
typedef void (*PlugReadingFunc) (const PlugReading *reading, gpointer user_data);
typedef void (*PlugDatagramFunc) (const guint8 *data, gsize size, gpointer user_data);

/* What is used to reorder readings, and to detect losses and duplicates. */
typedef enum {
  PLUG_ORDER_UNEVEN_TIME, /* timestamps; the rate is uneven, so loss cannot be detected */
  PLUG_ORDER_TIME,        /* timestamps, if they can be trusted */
  PLUG_ORDER_SEQUENCE,
} PlugOrder;

typedef struct {
  const char *name;
  const char *description;
  guint16 default_port;
  gboolean sends_player_id;
  gboolean sends_uptime; /* some of its datagrams may set PlugIdentity.has_uptime */
  PlugOrder order;

  /* Whether the whole of a datagram is of this protocol. @identity starts as zeros. */
  gboolean (*recognise) (
      const PlugProtocolOptions *options, const guint8 *data, gsize size, PlugIdentity *identity);
  /* For a protocol with no magic number; otherwise both NULL. Of a recognised datagram, they say
   * whether it is unlike noise, and whether it is also unlike any compressed data. */
  gboolean (*is_plausible) (const guint8 *data, gsize size);
  gboolean (*is_unmistakable) (const guint8 *data, gsize size);

  /* A reader holds the state of one sender, and outlasts a restart of that sender. */
  gpointer (*reader_new) (
      const PlugProtocolOptions *options, PlugReadingFunc emit, gpointer user_data);
  void (*reader_free) (gpointer reader);
  /* Takes a recognised datagram and emits any number of readings. FALSE counts it as rejected. */
  gboolean (*read) (gpointer reader, const guint8 *data, gsize size, guint64 arrival);
  /* May be NULL. Says that what follows comes from another socket. */
  void (*restart) (gpointer reader);
  /* For frames that span datagrams; otherwise both NULL. Unless a datagram arrives by the deadline,
   * which may be PLUG_NO_TIME, time_out() is called. It must put the deadline off. */
  guint64 (*get_deadline) (gpointer reader);
  void (*time_out) (gpointer reader);
  /* May be NULL. Notes in an unsealed copy of a reader's header what the sender's clock read at
   * running time 0. Only a protocol with timecodes has this, and its writer gets stream time. */
  void (*set_origin) (PlugHeader *header, gint64 origin);

  /* A writer holds the state of one outgoing stream. */
  gpointer (*writer_new) (
      const PlugProtocolOptions *options, PlugDatagramFunc send, gpointer user_data);
  void (*writer_free) (gpointer writer);
  /* Comes before the first frame and at each change. Fails if nothing in @header can be sent. */
  gboolean (*set_header) (gpointer writer, PlugHeader *header, guint player_id, GError **error);
  /* @time is running time. @values is NULL at the start of a gap. A writer that judges a rig by its
   * motion may find only now that nothing can be sent. */
  gboolean (*write) (gpointer writer, guint64 time, const float *values, GError **error);
} PlugProtocol;

/* For writers. It calls the report function of @options, if there is one. */
void plug_protocol_report (const PlugProtocolOptions *options, gpointer user_data,
    gboolean is_warning, const char *format, ...) G_GNUC_PRINTF (4, 5);
