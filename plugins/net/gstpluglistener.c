#include "gstpluglistener.h"

#include "gstplugnetstats.h"
#include "gstplugsocket.h"
#include "gstplugstream.h"
#include "model/match.h"

#define MAX_DATAGRAM_SIZE 65536

/* Items are delivered at least this often, however fast datagrams come. */
#define MAX_BATCH 256

/* The pipeline's clock need not keep pace with the system's, so no wait is longer. */
#define MAX_WAIT (100 * GST_MSECOND)

/* If two readings of the clock are further apart than this, the thread was preempted between them.
 */
#define MAX_READING_TIME (200 * GST_USECOND)
#define MAX_READINGS 4

struct _GstPlugListener {
  GstElement *element;
  GstPlugDeliverFunc deliver;

  /* Under the element's object lock. */
  const GstPlugListenerSettings *settings;
  int bound_port; /* or 0 */

  /* Changed only with the element's state. */
  GSocket *socket;
  GstPlugNetFormat format;
  GArray *players;
  GArray *hosts; /* of PlugAddress */
  GThread *thread;

  GCancellable *wake;
  gint should_pause; /* atomic, as is the next */
  gint should_finish;

  /* The thread's own. */
  GstClock *clock;
  GstClockTime time; /* the latest time given to the receiver */
  gboolean has_finished;
  gboolean has_warned_of_crowd;
  gboolean has_warned_of_overflow;

  GMutex lock;
  PlugReceiver *receiver; /* kept after stopping, for its statistics */
  guint64 n_dropped;
};

GstPlugListener *
gst_plug_listener_new (
    GstElement *element, const GstPlugListenerSettings *settings, GstPlugDeliverFunc deliver)
{
  GstPlugListener *self = g_new0 (GstPlugListener, 1);

  self->element = element;
  self->deliver = deliver;
  self->settings = settings;
  self->players = g_array_new (FALSE, FALSE, sizeof (guint));
  self->hosts = g_array_new (FALSE, FALSE, sizeof (PlugAddress));
  self->wake = g_cancellable_new ();
  g_mutex_init (&self->lock);
  return self;
}

void
gst_plug_listener_free (GstPlugListener *self)
{
  g_clear_pointer (&self->receiver, plug_receiver_free);
  g_clear_object (&self->socket);
  gst_plug_net_format_clear (&self->format);
  g_array_unref (self->players);
  g_array_unref (self->hosts);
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

/* The running time at which the system stamped a datagram with @real_time. If the process were
 * stopped between reading the two clocks, that datagram and all behind it would seem late. */
static GstClockTime
find_arrival_time (const GstPlugListener *self, gint64 real_time)
{
  for (guint n_readings = 1;; n_readings++) {
    GstClockTime before = get_running_time (self);
    gint64 age = real_time != 0 ? g_get_real_time () * (gint64) GST_USECOND - real_time : 0;
    GstClockTime now = get_running_time (self);

    if (now - before <= MAX_READING_TIME || n_readings == MAX_READINGS)
      return now - MIN ((GstClockTime) MAX (age, 0), now);
  }
}

static void
count_overflowed (GstPlugListener *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  plug_receiver_set_overflowed (self->receiver, gst_plug_socket_count_overflowed (self->socket));
}

/* Returns whether more may be waiting. The receiver is only moved on to a time by which all that
 * came has been read, so that a thread that was kept waiting sees no false silence. */
static gboolean
read_batch (GstPlugListener *self, guint8 *data)
{
  for (guint i = 0; i < MAX_BATCH; i++) {
    GstClockTime before = get_running_time (self);
    GstPlugArrival arrival;
    gssize size = gst_plug_socket_read (self->socket, data, MAX_DATAGRAM_SIZE, &arrival);
    GstClockTime time = size >= 0 ? find_arrival_time (self, arrival.real_time) : before;

    if (size < 0)
      count_overflowed (self);
    self->time = MAX (self->time, time);

    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

    if (size < 0) {
      plug_receiver_advance (self->receiver, self->time);
      return FALSE;
    }
    plug_receiver_set_overflowed (self->receiver, arrival.n_overflowed);
    plug_receiver_add (self->receiver, data, (gsize) size, &arrival.from, self->time);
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
  GstClockTime end = get_running_time (self);

  while (read_batch (self, data) && self->time < end)
    deliver_items (self);
  count_overflowed (self);

  g_mutex_lock (&self->lock);
  plug_receiver_finish (self->receiver);
  g_mutex_unlock (&self->lock);
  deliver_items (self);
  self->deliver (self->element, NULL);
  self->has_finished = TRUE;
}

static void
warn_of_losses (GstPlugListener *self)
{
  gboolean is_crowded = FALSE;

  g_mutex_lock (&self->lock);
  const PlugRefusals *refusals = plug_receiver_get_refusals (self->receiver);
  gboolean has_overflowed = plug_receiver_get_overflowed (self->receiver) > 0;

  for (guint i = 0; i < refusals->length; i++)
    is_crowded |= refusals->entries[i].reason == PLUG_REFUSED_FULL;
  g_mutex_unlock (&self->lock);

  if (is_crowded && !self->has_warned_of_crowd)
    GST_ELEMENT_WARNING (self->element, RESOURCE, BUSY,
        ("there are more senders than the limit of 255; the others are left out"), (NULL));
  if (has_overflowed && !self->has_warned_of_overflow)
    GST_ELEMENT_WARNING (self->element, RESOURCE, READ,
        ("the system is dropping datagrams, as they have not been read in time"), (NULL));
  self->has_warned_of_crowd = is_crowded;
  self->has_warned_of_overflow = has_overflowed;
}

static gpointer
listen_until_paused (gpointer user_data)
{
  GstPlugListener *self = user_data;
  g_autofree guint8 *data = g_malloc (MAX_DATAGRAM_SIZE);

  while (!g_atomic_int_get (&self->should_finish) && !g_atomic_int_get (&self->should_pause)) {
    gboolean has_more = read_batch (self, data);
    GstClockTime deadline = deliver_items (self);

    warn_of_losses (self);
    if (!has_more)
      wait_until (self, deadline);
  }
  if (g_atomic_int_get (&self->should_finish) && !self->has_finished)
    deliver_the_rest (self, data);
  return NULL;
}

static gboolean
look_up_hosts (GstPlugListener *self, const char *list)
{
  g_auto (GStrv) hosts = plug_split_list (list);
  g_autoptr (GError) error = NULL;

  g_array_set_size (self->hosts, 0);
  for (guint i = 0; hosts[i] != NULL && error == NULL; i++)
    gst_plug_address_look_up (g_strstrip (g_strdelimit (hosts[i], "[]", ' ')), self->hosts, &error);
  if (error != NULL)
    GST_ELEMENT_ERROR (self->element, RESOURCE, NOT_FOUND, ("%s", error->message), (NULL));
  return error == NULL;
}

static gboolean
gst_plug_listener_open (GstPlugListener *self)
{
  g_autoptr (GError) error = NULL;

  GST_OBJECT_LOCK (self->element);
  g_autofree char *address = g_strdup (self->settings->address);
  g_autofree char *interface = g_strdup (self->settings->net.interface);
  GstPlugEndpoint endpoint = { address, self->settings->net.port, interface,
    .reuse = self->settings->reuse };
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

static void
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
gst_plug_listener_prepare (GstPlugListener *self, const GstPlugPlayerFilter *filter)
{
  g_autoptr (GError) error = NULL;

  GST_OBJECT_LOCK (self->element);
  g_autofree char *from = g_strdup (self->settings->from);
  GST_OBJECT_UNLOCK (self->element);

  if (!gst_plug_net_format_load (&self->format, self->element, &self->settings->net, &error)) {
    GST_ELEMENT_ERROR (self->element, LIBRARY, SETTINGS, ("%s", error->message), (NULL));
    return FALSE;
  }
  g_array_set_size (self->players, 0);
  if (!add_players (self, filter->players) || !look_up_hosts (self, from))
    return FALSE;

  g_mutex_lock (&self->lock);
  g_clear_pointer (&self->receiver, plug_receiver_free);
  self->n_dropped = 0;

  GST_OBJECT_LOCK (self->element);
  if (self->settings->player_id != 0)
    g_array_append_val (self->players, self->settings->player_id);

  PlugReceiverSettings settings = { .protocol = self->format.protocol,
    .options = self->format.options,
    .key = self->format.key,
    .latency = self->settings->latency * GST_MSECOND,
    .drop_late = self->settings->drop_late,
    .players = (const guint *) self->players->data,
    .n_players = self->players->len,
    .ignored_player = self->settings->ignored_player,
    .hosts = (const PlugAddress *) self->hosts->data,
    .n_hosts = self->hosts->len,
    .timeout = filter->timeout,
    .follow_one = filter->follow_one };
  GST_OBJECT_UNLOCK (self->element);

  self->receiver = plug_receiver_new (&settings, &error);
  g_mutex_unlock (&self->lock);

  self->time = 0;
  self->has_finished = self->has_warned_of_crowd = self->has_warned_of_overflow = FALSE;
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

static gboolean
gst_plug_listener_play (GstPlugListener *self)
{
  g_autoptr (GError) error = NULL;

  if (self->thread != NULL)
    return TRUE;

  self->clock = gst_element_get_clock (self->element);
  if (self->clock == NULL)
    self->clock = gst_system_clock_obtain ();
  g_cancellable_reset (self->wake);
  g_atomic_int_set (&self->should_pause, FALSE);
  self->thread = g_thread_try_new ("plug-listener", listen_until_paused, self, &error);
  if (self->thread != NULL)
    return TRUE;
  gst_clear_object (&self->clock);
  GST_ELEMENT_ERROR (self->element, CORE, THREAD, ("%s", error->message), (NULL));
  return FALSE;
}

static void
gst_plug_listener_pause (GstPlugListener *self)
{
  if (self->thread == NULL)
    return;

  g_atomic_int_set (&self->should_pause, TRUE);
  g_cancellable_cancel (self->wake);
  g_thread_join (g_steal_pointer (&self->thread));
  gst_clear_object (&self->clock);
}

GstStateChangeReturn
gst_plug_listener_change_state (
    GstPlugListener *self, GstElementClass *parent_class, GstStateChange transition)
{
  if (transition == GST_STATE_CHANGE_NULL_TO_READY && !gst_plug_listener_open (self))
    return GST_STATE_CHANGE_FAILURE;

  GstStateChangeReturn result = parent_class->change_state (self->element, transition);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_PLAYING && !gst_plug_listener_play (self))
    return GST_STATE_CHANGE_FAILURE;
  if (transition == GST_STATE_CHANGE_PLAYING_TO_PAUSED)
    gst_plug_listener_pause (self);
  if (transition == GST_STATE_CHANGE_READY_TO_NULL)
    gst_plug_listener_close (self);
  return result;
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
  gst_query_set_latency (query, TRUE, self->settings->latency * GST_MSECOND, GST_CLOCK_TIME_NONE);
  GST_OBJECT_UNLOCK (self->element);
}

void
gst_plug_listener_count_dropped (GstPlugListener *self)
{
  g_mutex_lock (&self->lock);
  self->n_dropped++;
  g_mutex_unlock (&self->lock);
}

void
gst_plug_listener_get_property (GstPlugListener *self, guint id, GValue *value, GParamSpec *spec)
{
  if (g_str_equal (spec->name, "stats")) {
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

    g_value_take_boxed (value, gst_plug_net_stats_new (self->receiver, self->n_dropped));
    return;
  }

  gst_plug_field_get (G_OBJECT (self->element), id, value, spec);
  GST_OBJECT_LOCK (self->element);
  if (self->bound_port != 0 && g_str_equal (spec->name, "port"))
    g_value_set_int (value, self->bound_port);
  GST_OBJECT_UNLOCK (self->element);
}

#define FIELD(name) (offset + offsetof (GstPlugListenerSettings, name))

void
gst_plug_listener_install_properties (gpointer klass, guint offset)
{
  GParamFlags flags = GST_PLUG_FIELD_READY;

  gst_plug_net_settings_install (klass, FIELD (net), GST_PAD_SRC);
  gst_plug_class_add_field (klass, FIELD (address),
      gst_plug_net_param_spec_text ("address", "Address",
          "The address to listen on, or the multicast group to join (unset: every IPv4 and IPv6 "
          "address)"));
  gst_plug_class_add_field (klass, FIELD (from),
      g_param_spec_string ("from", "From",
          "Receive only from these hosts: names or addresses, between commas (unset: any)", NULL,
          flags));
  gst_plug_class_add_field (klass, FIELD (reuse),
      g_param_spec_boolean ("reuse", "Reuse",
          "Share the port with other receivers that set this. All get broadcast and multicast; "
          "only one gets each unicast sender",
          FALSE, flags));
  gst_plug_class_add_field (klass, FIELD (player_id),
      g_param_spec_uint (
          "player-id", "Player id", "Receive only this player (0: any)", 0, G_MAXINT, 0, flags));
  gst_plug_class_add_field (klass, FIELD (ignored_player),
      g_param_spec_uint ("ignore-player-id", "Ignore player id",
          "Never receive this player, so as not to hear oneself (0: none)", 0, 255, 0, flags));
  gst_plug_class_add_field (klass, FIELD (latency),
      g_param_spec_uint ("latency", "Latency",
          "How long a datagram may take beyond the quickest ones, in milliseconds", 0, 60000, 50,
          flags));
  gst_plug_class_add_field (klass, FIELD (drop_late),
      g_param_spec_boolean ("drop-late", "Drop late",
          "Drop frames that take longer than the latency. Turn it off to record them at their "
          "true times",
          TRUE, flags));
  gst_plug_class_add_stats (klass,
      "Counts of packets, bytes, frames and each kind of loss, and jitter in nanoseconds; in "
      "senders, the same for each player; and in refused, who was turned away and why");
}
