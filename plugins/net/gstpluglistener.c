#include "net/gstpluglistener.h"

#include "common/gstplugstream.h"
#include "model/match.h"
#include "net/gstplugsocket.h"

#define DEFAULT_LATENCY 50
#define DEFAULT_DROP_LATE TRUE

#define MAX_DATAGRAM_SIZE 65536

/* Items are delivered at least this often, however fast datagrams come. */
#define MAX_BATCH 256

/* The most batches that may still be read when the stream is to end. */
#define MAX_LAST_BATCHES 256

/* The pipeline's clock need not keep pace with the system's, so no wait is longer. */
#define MAX_WAIT (100 * GST_MSECOND)

enum {
  PROP_ADDRESS = GST_PLUG_NET_FIRST_FREE_PROP,
  PROP_REUSE,
  PROP_PLAYER_ID,
  PROP_IGNORE_PLAYER_ID,
  PROP_LATENCY,
  PROP_DROP_LATE,
  PROP_STATS,
  N_PROPS,
};

G_STATIC_ASSERT (N_PROPS <= GST_PLUG_LISTENER_FIRST_FREE_PROP);

struct _GstPlugListener {
  GstElement *element;
  GstPlugDeliverFunc deliver;

  /* Under the element's object lock. */
  GstPlugNetSettings settings;
  char *address;
  gboolean reuse;
  guint player_id;
  guint ignored_player;
  guint latency;
  gboolean drop_late;
  int bound_port; /* or 0 */

  /* Changed only with the element's state. */
  GSocket *socket;
  GstPlugNetSettings active;
  GArray *players;
  GThread *thread;

  GCancellable *wake;
  gint should_pause; /* atomic, as is the next */
  gint should_finish;

  /* The thread's own. */
  GstClock *clock;
  GstClockTime time; /* the last that the receiver was given */
  gboolean has_finished;

  GMutex lock;
  PlugReceiver *receiver; /* kept after stopping, for its statistics */
};

GstPlugListener *
gst_plug_listener_new (GstElement *element, GstPlugDeliverFunc deliver)
{
  GstPlugListener *self = g_new0 (GstPlugListener, 1);

  self->element = element;
  self->deliver = deliver;
  gst_plug_net_settings_init (&self->settings, GST_PAD_SRC);
  self->latency = DEFAULT_LATENCY;
  self->drop_late = DEFAULT_DROP_LATE;
  self->players = g_array_new (FALSE, FALSE, sizeof (guint));
  self->wake = g_cancellable_new ();
  g_mutex_init (&self->lock);
  return self;
}

void
gst_plug_listener_free (GstPlugListener *self)
{
  g_clear_pointer (&self->receiver, plug_receiver_free);
  g_clear_object (&self->socket);
  gst_plug_net_settings_clear (&self->settings);
  gst_plug_net_settings_clear (&self->active);
  g_free (self->address);
  g_array_unref (self->players);
  g_object_unref (self->wake);
  g_mutex_clear (&self->lock);
  g_free (self);
}

static GstClockTime
get_running_time (const GstPlugListener *self)
{
  GstClockTime now = gst_clock_get_time (self->clock);
  GstClockTime base = gst_element_get_base_time (self->element);

  return now > base ? now - base : 0;
}

/* Returns whether more may be waiting. The receiver is only moved on to a time by which all that
 * came has been read, so that a thread that was kept waiting sees no false silence. */
static gboolean
read_batch (GstPlugListener *self, guint8 *data)
{
  for (guint i = 0; i < MAX_BATCH; i++) {
    GstClockTime before = get_running_time (self);
    PlugAddress from;
    guint64 age;
    gssize size = gst_plug_socket_read (self->socket, data, MAX_DATAGRAM_SIZE, &from, &age);
    GstClockTime time = size >= 0 ? get_running_time (self) : before;

    if (size >= 0)
      time -= MIN (age, time);
    self->time = MAX (self->time, time);

    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

    if (size < 0) {
      plug_receiver_advance (self->receiver, self->time);
      return FALSE;
    }
    plug_receiver_add (self->receiver, data, (gsize) size, &from, self->time);
  }
  return TRUE;
}

/* Returns the receiver's deadline. */
static GstClockTime
deliver_items (GstPlugListener *self)
{
  for (;;) {
    g_mutex_lock (&self->lock);
    PlugNetItem *item = plug_receiver_pop (self->receiver);
    GstClockTime deadline = plug_receiver_get_deadline (self->receiver);
    g_mutex_unlock (&self->lock);

    if (item == NULL)
      return deadline;
    self->deliver (self->element, item);
  }
}

static void
wait_until (GstPlugListener *self, GstClockTime deadline)
{
  GstClockTime now = get_running_time (self);
  GstClockTime wait = MIN (deadline - MIN (now, deadline), MAX_WAIT);

  /* GIO rounds down to milliseconds, which would spin through the last one. */
  gint64 milliseconds = (gint64) ((wait + GST_MSECOND - 1) / GST_MSECOND);

  g_socket_condition_timed_wait (self->socket, G_IO_IN, milliseconds * 1000, self->wake, NULL);
}

static void
deliver_the_rest (GstPlugListener *self, guint8 *data)
{
  for (guint i = 0; i < MAX_LAST_BATCHES && read_batch (self, data); i++)
    deliver_items (self);

  g_mutex_lock (&self->lock);
  plug_receiver_finish (self->receiver);
  g_mutex_unlock (&self->lock);
  deliver_items (self);
  self->deliver (self->element, NULL);
  self->has_finished = TRUE;
}

static gboolean
warn_if_overflowed (GstPlugListener *self)
{
  g_mutex_lock (&self->lock);
  gboolean has_overflowed = plug_receiver_has_overflowed (self->receiver);
  g_mutex_unlock (&self->lock);

  if (has_overflowed)
    GST_ELEMENT_WARNING (self->element, RESOURCE, NO_SPACE_LEFT,
        ("there are more senders than the limit of 255; the others are left out"), (NULL));
  return has_overflowed;
}

static gpointer
listen_until_paused (gpointer user_data)
{
  GstPlugListener *self = user_data;
  g_autofree guint8 *data = g_malloc (MAX_DATAGRAM_SIZE);
  gboolean has_warned = FALSE;

  while (!self->has_finished && !g_atomic_int_get (&self->should_pause)) {
    if (g_atomic_int_get (&self->should_finish)) {
      deliver_the_rest (self, data);
      break;
    }

    gboolean has_more = read_batch (self, data);
    GstClockTime deadline = deliver_items (self);

    has_warned = has_warned || warn_if_overflowed (self);
    if (!has_more)
      wait_until (self, deadline);
  }
  return NULL;
}

gboolean
gst_plug_listener_open (GstPlugListener *self)
{
  g_autoptr (GError) error = NULL;

  GST_OBJECT_LOCK (self->element);
  g_autofree char *address = g_strdup (self->address);
  g_autofree char *interface = g_strdup (self->settings.interface);
  GstPlugEndpoint endpoint = { address, self->settings.port, interface, .reuse = self->reuse };
  GST_OBJECT_UNLOCK (self->element);

  self->socket = gst_plug_socket_listen (&endpoint, &error);
  if (self->socket == NULL) {
    if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_ADDRESS_IN_USE))
      GST_ELEMENT_ERROR (self->element, RESOURCE, BUSY, ("%s", error->message), (NULL));
    else
      GST_ELEMENT_ERROR (self->element, RESOURCE, OPEN_READ, ("%s", error->message), (NULL));
    return FALSE;
  }

  GST_OBJECT_LOCK (self->element);
  self->bound_port = gst_plug_socket_get_port (self->socket);
  GST_OBJECT_UNLOCK (self->element);
  if (endpoint.port == 0)
    g_object_notify (G_OBJECT (self->element), "port");
  return TRUE;
}

void
gst_plug_listener_close (GstPlugListener *self)
{
  g_clear_object (&self->socket);
  GST_OBJECT_LOCK (self->element);
  self->bound_port = 0;
  GST_OBJECT_UNLOCK (self->element);
}

static gboolean
add_players (GstPlugListener *self, const char *list)
{
  g_auto (GStrv) ids = plug_split_list (list);

  for (guint i = 0; ids[i] != NULL; i++) {
    guint64 parsed;

    if (!g_ascii_string_to_unsigned (ids[i], 10, 1, G_MAXINT, &parsed, NULL)) {
      GST_ELEMENT_ERROR (self->element, LIBRARY, SETTINGS,
          ("\"%s\" in players is not a player id: list numbers from 1, as in 1,2", ids[i]), (NULL));
      return FALSE;
    }

    guint id = (guint) parsed;

    g_array_append_val (self->players, id);
  }
  return TRUE;
}

gboolean
gst_plug_listener_prepare (GstPlugListener *self, const GstPlugAudience *audience)
{
  g_autoptr (GError) error = NULL;

  g_array_set_size (self->players, 0);
  if (!add_players (self, audience->players))
    return FALSE;

  g_mutex_lock (&self->lock);
  g_clear_pointer (&self->receiver, plug_receiver_free);

  GST_OBJECT_LOCK (self->element);
  gst_plug_net_settings_copy (&self->settings, &self->active);
  if (self->player_id != 0)
    g_array_append_val (self->players, self->player_id);

  PlugReceiverSettings settings = { .protocol = self->active.protocol,
    .options = self->active.options,
    .key = self->active.key,
    .latency = self->latency * GST_MSECOND,
    .drop_late = self->drop_late,
    .players = (const guint *) self->players->data,
    .n_players = self->players->len,
    .ignored_player = self->ignored_player,
    .timeout = audience->timeout,
    .follow_one = audience->follow_one };
  GST_OBJECT_UNLOCK (self->element);

  self->receiver = plug_receiver_new (&settings, &error);
  g_mutex_unlock (&self->lock);

  self->time = 0;
  self->has_finished = FALSE;
  g_atomic_int_set (&self->should_finish, FALSE);
  if (error != NULL)
    GST_ELEMENT_ERROR (self->element, LIBRARY, SETTINGS, ("%s", error->message), (NULL));
  return error == NULL;
}

const GArray *
gst_plug_listener_get_players (const GstPlugListener *self)
{
  return self->players;
}

void
gst_plug_listener_play (GstPlugListener *self)
{
  if (self->thread != NULL)
    return;

  self->clock = gst_element_get_clock (self->element);
  if (self->clock == NULL)
    self->clock = gst_system_clock_obtain ();
  g_cancellable_reset (self->wake);
  g_atomic_int_set (&self->should_pause, FALSE);
  self->thread = g_thread_new ("plug-listener", listen_until_paused, self);
}

void
gst_plug_listener_pause (GstPlugListener *self)
{
  if (self->thread == NULL)
    return;

  g_atomic_int_set (&self->should_pause, TRUE);
  g_cancellable_cancel (self->wake);
  g_thread_join (g_steal_pointer (&self->thread));
  gst_clear_object (&self->clock);
}

void
gst_plug_listener_finish (GstPlugListener *self)
{
  g_atomic_int_set (&self->should_finish, TRUE);
  g_cancellable_cancel (self->wake);
}

void
gst_plug_listener_answer_latency (GstPlugListener *self, GstQuery *query)
{
  GST_OBJECT_LOCK (self->element);
  gst_query_set_latency (query, TRUE, self->latency * GST_MSECOND, GST_CLOCK_TIME_NONE);
  GST_OBJECT_UNLOCK (self->element);
}

static GstStructure *
describe_stats (const char *name, const PlugNetStats *stats)
{
  return gst_structure_new (name, "packets", G_TYPE_UINT64, stats->packets, "bytes", G_TYPE_UINT64,
      stats->bytes, "frames", G_TYPE_UINT64, stats->frames, "lost", G_TYPE_UINT64, stats->lost,
      "late", G_TYPE_UINT64, stats->late, "duplicate", G_TYPE_UINT64, stats->duplicate, "rejected",
      G_TYPE_UINT64, stats->rejected, "jitter", G_TYPE_UINT64, stats->jitter, NULL);
}

static void
append_sender (GValue *senders, const PlugSenderInfo *info)
{
  GstStructure *structure = describe_stats ("sender", &info->stats);
  g_autofree char *address = gst_plug_address_to_string (&info->address);
  GValue value = G_VALUE_INIT;

  gst_structure_set (structure, "player-id", G_TYPE_UINT, info->player_id, "name", G_TYPE_STRING,
      info->name, "protocol", G_TYPE_STRING, plug_protocol_get_name (info->protocol), "address",
      G_TYPE_STRING, address, NULL);
  g_value_take_boxed (g_value_init (&value, GST_TYPE_STRUCTURE), structure);
  gst_value_array_append_and_take_value (senders, &value);
}

static GstStructure *
make_stats (GstPlugListener *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  PlugNetStats stats = { 0 };
  PlugSenderInfo info;
  GValue senders = G_VALUE_INIT;

  g_value_init (&senders, GST_TYPE_ARRAY);
  if (self->receiver != NULL) {
    stats = plug_receiver_get_stats (self->receiver);
    for (guint i = 0; plug_receiver_get_sender (self->receiver, i, &info); i++)
      append_sender (&senders, &info);
  }

  GstStructure *structure = describe_stats ("application/x-plug-receiver-stats", &stats);

  gst_structure_take_value (structure, "senders", &senders);
  return structure;
}

void
gst_plug_listener_set_property (
    GstPlugListener *self, guint id, const GValue *value, GParamSpec *spec)
{
  GST_OBJECT_LOCK (self->element);
  if (id == PROP_ADDRESS) {
    g_free (self->address);
    self->address = g_strcmp0 (g_value_get_string (value), "") ? g_value_dup_string (value) : NULL;
  } else if (id == PROP_REUSE) {
    self->reuse = g_value_get_boolean (value);
  } else if (id == PROP_PLAYER_ID) {
    self->player_id = g_value_get_uint (value);
  } else if (id == PROP_IGNORE_PLAYER_ID) {
    self->ignored_player = g_value_get_uint (value);
  } else if (id == PROP_LATENCY) {
    self->latency = g_value_get_uint (value);
  } else if (id == PROP_DROP_LATE) {
    self->drop_late = g_value_get_boolean (value);
  } else if (!gst_plug_net_settings_set (&self->settings, id, value)) {
    G_OBJECT_WARN_INVALID_PROPERTY_ID (self->element, id, spec);
  }
  GST_OBJECT_UNLOCK (self->element);
}

void
gst_plug_listener_get_property (GstPlugListener *self, guint id, GValue *value, GParamSpec *spec)
{
  if (id == PROP_STATS) {
    g_value_take_boxed (value, make_stats (self));
    return;
  }

  GST_OBJECT_LOCK (self->element);
  GstPlugNetSettings shown = self->settings;

  if (self->bound_port != 0)
    shown.port = self->bound_port;
  if (id == PROP_ADDRESS)
    g_value_set_string (value, self->address);
  else if (id == PROP_REUSE)
    g_value_set_boolean (value, self->reuse);
  else if (id == PROP_PLAYER_ID)
    g_value_set_uint (value, self->player_id);
  else if (id == PROP_IGNORE_PLAYER_ID)
    g_value_set_uint (value, self->ignored_player);
  else if (id == PROP_LATENCY)
    g_value_set_uint (value, self->latency);
  else if (id == PROP_DROP_LATE)
    g_value_set_boolean (value, self->drop_late);
  else if (!gst_plug_net_settings_get (&shown, id, value))
    G_OBJECT_WARN_INVALID_PROPERTY_ID (self->element, id, spec);
  GST_OBJECT_UNLOCK (self->element);
}

void
gst_plug_listener_install_properties (GObjectClass *object_class)
{
  GParamFlags flags = GST_PLUG_NET_PARAM_FLAGS;

  gst_plug_net_settings_install (object_class, GST_PAD_SRC);
  g_object_class_install_property (object_class, PROP_ADDRESS,
      g_param_spec_string ("address", "Address",
          "The address to listen on, or the multicast group to join (unset: every IPv4 and IPv6 "
          "address)",
          NULL, flags));
  g_object_class_install_property (object_class, PROP_REUSE,
      g_param_spec_boolean ("reuse", "Reuse",
          "Share the port with other receivers that set this. All get broadcast and multicast; "
          "only one gets each unicast sender",
          FALSE, flags));
  g_object_class_install_property (object_class, PROP_PLAYER_ID,
      g_param_spec_uint (
          "player-id", "Player id", "Receive only this player (0: any)", 0, G_MAXINT, 0, flags));
  g_object_class_install_property (object_class, PROP_IGNORE_PLAYER_ID,
      g_param_spec_uint ("ignore-player-id", "Ignore player id",
          "Never receive this player, so as not to hear oneself (0: none)", 0, 255, 0, flags));
  g_object_class_install_property (object_class, PROP_LATENCY,
      g_param_spec_uint ("latency", "Latency",
          "How long a datagram may take beyond the quickest ones, in milliseconds", 0, 60000,
          DEFAULT_LATENCY, flags));
  g_object_class_install_property (object_class, PROP_DROP_LATE,
      g_param_spec_boolean ("drop-late", "Drop late",
          "Drop frames that take longer than the latency. Turn it off to record them at their "
          "true times",
          DEFAULT_DROP_LATE, flags));
  g_object_class_install_property (object_class, PROP_STATS,
      g_param_spec_boxed ("stats", "Statistics",
          "Counts of packets, bytes, frames, lost, late, duplicate and rejected, and jitter in "
          "nanoseconds; and in senders, the same for each player",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
}
