/**
 * SECTION:element-plugroomsrc
 *
 * Receives every player on a UDP port. Player N's animation comes on the pad plug_N and their voice
 * on audio_N, both on one timeline. Senders that give no id, as VMC and Live Link Face do not, are
 * numbered from 256. A pad appears when its player joins, and ends and goes after `timeout` of
 * silence. A sender that comes back has the same number. The plug pads of those listed in `players`
 * are there from the start, and last. When the element has been sent EOS and every pad has ended,
 * it posts the element message `plugroomsrc-ended`.
 *
 * A sink that has had no data holds up the whole pipeline. The pad of a listed player who is absent
 * therefore gets a GAP event, which releases its sink. A sink on a voice that may never come
 * needs `async=false`.
 *
 * |[
 * gst-launch-1.0 plugroomsrc players=1 name=room \
 *     room.plug_1 ! plugdec ! plugrender ! videoconvert ! autovideosink \
 *     room.audio_1 ! opusdec ! audioconvert ! alsasink async=false
 * ]|
 */
#include "gstplugroombranch.h"

GST_DEBUG_CATEGORY_STATIC (gst_plug_room_src_debug);
#define GST_CAT_DEFAULT gst_plug_room_src_debug

static GstStaticPadTemplate plug_template = GST_STATIC_PAD_TEMPLATE (
    "plug_%u", GST_PAD_SRC, GST_PAD_SOMETIMES, GST_STATIC_CAPS (GST_PLUG_NET_MOTION_CAPS));
static GstStaticPadTemplate audio_template = GST_STATIC_PAD_TEMPLATE (
    "audio_%u", GST_PAD_SRC, GST_PAD_SOMETIMES, GST_STATIC_CAPS ("audio/x-opus"));

/* How long listed players who are absent may delay the preroll, once another has been heard. */
#define MAX_PREROLL_WAIT (250 * GST_MSECOND)

#define GST_TYPE_PLUG_ROOM_SRC (gst_plug_room_src_get_type ())
G_DECLARE_FINAL_TYPE (GstPlugRoomSrc, gst_plug_room_src, GST, PLUG_ROOM_SRC, GstElement)

struct _GstPlugRoomSrc {
  GstElement parent;
  GstPlugRoom room;

  /* Under the object lock. */
  GstPlugListenerSettings settings;
  char *players;
  guint timeout;

  /* The listener's own while it runs. */
  GHashTable *motions; /* by player id, as is the next */
  GHashTable *voices;
  GstClockTime first_time; /* of any item */
  gboolean has_prerolled;
};

G_DEFINE_TYPE (GstPlugRoomSrc, gst_plug_room_src, GST_TYPE_ELEMENT)
GST_ELEMENT_REGISTER_DECLARE (plugroomsrc);
GST_ELEMENT_REGISTER_DEFINE (plugroomsrc, "plugroomsrc", GST_RANK_NONE, GST_TYPE_PLUG_ROOM_SRC);

static gboolean
is_idle (gpointer player_id, gpointer branch, gpointer user_data)
{
  return gst_plug_room_branch_is_idle (branch);
}

static GstPlugRoomBranch *
gst_plug_room_src_get_branch (GstPlugRoomSrc *self, guint id, gboolean is_voice, gboolean at_once)
{
  GHashTable *branches = is_voice ? self->voices : self->motions;
  GstPlugRoomBranch *branch = g_hash_table_lookup (branches, GUINT_TO_POINTER (id));

  if (branch == NULL) {
    GST_DEBUG_OBJECT (self, "adding the %s of player %u", is_voice ? "voice" : "motion", id);
    g_hash_table_foreach_remove (branches, is_idle, NULL);
    branch = gst_plug_room_branch_new (&self->room, id, is_voice, at_once);
    g_hash_table_insert (branches, GUINT_TO_POINTER (id), branch);
  }
  return branch;
}

static void
end_branch (gpointer player_id, gpointer branch, gpointer user_data)
{
  if (branch != NULL)
    gst_plug_room_branch_put (
        branch, plug_net_item_new (PLUG_NET_END, GPOINTER_TO_UINT (player_id)));
}

static void
preroll_branch (gpointer player_id, gpointer branch, gpointer user_data)
{
  gst_plug_room_branch_preroll (branch);
}

static void
gst_plug_room_src_note_time (GstPlugRoomSrc *self, GstClockTime time)
{
  self->first_time = MIN (self->first_time, time);
  if (!self->has_prerolled && time >= self->first_time + MAX_PREROLL_WAIT) {
    g_hash_table_foreach (self->motions, preroll_branch, NULL);
    self->has_prerolled = TRUE;
  }
}

static void
gst_plug_room_src_deliver (GstElement *element, PlugNetItem *item)
{
  GstPlugRoomSrc *self = GST_PLUG_ROOM_SRC (element);

  if (item == NULL) {
    g_atomic_int_set (&self->room.is_ending, TRUE);
    g_hash_table_foreach (self->motions, end_branch, NULL);
    g_hash_table_foreach (self->voices, end_branch, NULL);
    gst_plug_room_end (&self->room);
  } else if (item->kind == PLUG_NET_END) {
    gpointer id = GUINT_TO_POINTER (item->player_id);

    GST_DEBUG_OBJECT (self, "player %u has left", item->player_id);
    end_branch (id, g_hash_table_lookup (self->motions, id), NULL);
    end_branch (id, g_hash_table_lookup (self->voices, id), NULL);
    plug_net_item_free (item);
  } else {
    gst_plug_room_src_note_time (self, item->packet.time);
    gst_plug_room_branch_put (
        gst_plug_room_src_get_branch (self, item->player_id, item->is_voice, FALSE), item);
  }
}

static gboolean
gst_plug_room_src_start (GstPlugRoomSrc *self)
{
  GST_OBJECT_LOCK (self);
  g_autofree char *players = g_strdup (self->players);
  GstPlugPlayerFilter filter = { .players = players, .timeout = self->timeout * GST_MSECOND };
  GST_OBJECT_UNLOCK (self);

  if (!gst_plug_listener_prepare (self->room.listener, &filter))
    return FALSE;
  self->first_time = GST_CLOCK_TIME_NONE;
  self->has_prerolled = FALSE;
  gst_plug_room_start (&self->room);

  /* A branch that waits for a player who never comes must still get its EOS. */
  const GArray *listed = gst_plug_listener_get_players (self->room.listener);

  for (guint i = 0; i < listed->len; i++)
    gst_plug_room_src_get_branch (self, g_array_index (listed, guint, i), FALSE, TRUE);
  return TRUE;
}

static void
stop_branch (gpointer player_id, gpointer branch, gpointer user_data)
{
  gst_plug_room_branch_stop (branch);
}

static void
gst_plug_room_src_stop (GstPlugRoomSrc *self)
{
  g_hash_table_foreach (self->motions, stop_branch, NULL);
  g_hash_table_foreach (self->voices, stop_branch, NULL);
  gst_plug_room_join (&self->room);
  g_hash_table_remove_all (self->motions);
  g_hash_table_remove_all (self->voices);
}

static GstStateChangeReturn
gst_plug_room_src_change_state (GstElement *element, GstStateChange transition)
{
  GstPlugRoomSrc *self = GST_PLUG_ROOM_SRC (element);

  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED && !gst_plug_room_src_start (self))
    return GST_STATE_CHANGE_FAILURE;

  GstStateChangeReturn result = gst_plug_listener_change_state (
      self->room.listener, gst_plug_room_src_parent_class, transition);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    gst_plug_room_src_stop (self);
  if (result == GST_STATE_CHANGE_SUCCESS &&
      GST_STATE_TRANSITION_NEXT (transition) == GST_STATE_PAUSED)
    return GST_STATE_CHANGE_NO_PREROLL;
  return result;
}

static gboolean
gst_plug_room_src_send_event (GstElement *element, GstEvent *event)
{
  gboolean is_eos = GST_EVENT_TYPE (event) == GST_EVENT_EOS;

  if (is_eos)
    gst_plug_listener_finish (GST_PLUG_ROOM_SRC (element)->room.listener);
  gst_event_unref (event);
  return is_eos;
}

static void
gst_plug_room_src_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  gst_plug_listener_get_property (GST_PLUG_ROOM_SRC (object)->room.listener, id, value, spec);
}

static void
gst_plug_room_src_finalize (GObject *object)
{
  GstPlugRoomSrc *self = GST_PLUG_ROOM_SRC (object);

  g_hash_table_unref (self->motions);
  g_hash_table_unref (self->voices);
  gst_plug_listener_free (self->room.listener);
  G_OBJECT_CLASS (gst_plug_room_src_parent_class)->finalize (object);
}

static void
gst_plug_room_src_class_init (GstPlugRoomSrcClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (gst_plug_room_src_debug, "plugroomsrc", 0, "Animation room receiver");

  object_class->get_property = gst_plug_room_src_get_property;
  object_class->finalize = gst_plug_room_src_finalize;
  gst_plug_listener_install_properties (klass, offsetof (GstPlugRoomSrc, settings));
  gst_plug_class_add_field (klass, offsetof (GstPlugRoomSrc, players),
      g_param_spec_string ("players", "Players",
          "Receive only these ids, as in 1,2, and keep their pads through any silence (unset: all)",
          NULL, GST_PLUG_FIELD_READY));
  gst_plug_class_add_field (klass, offsetof (GstPlugRoomSrc, timeout),
      g_param_spec_uint ("timeout", "Timeout",
          "The silence after which a player has left, in milliseconds (0: never)", 0, G_MAXUINT,
          3000, GST_PLUG_FIELD_READY));

  element_class->change_state = gst_plug_room_src_change_state;
  element_class->send_event = gst_plug_room_src_send_event;
  gst_element_class_add_static_pad_template (element_class, &plug_template);
  gst_element_class_add_static_pad_template (element_class, &audio_template);
  gst_element_class_set_static_metadata (element_class, "Animation room receiver",
      "Source/Network/Animation", "Receives the animation and voice of every player on a UDP port",
      "The Plug contributors");
}

static void
gst_plug_room_src_init (GstPlugRoomSrc *self)
{
  GDestroyNotify free_branch = (GDestroyNotify) gst_plug_room_branch_free;

  gst_plug_fields_init (self);
  self->room.element = GST_ELEMENT (self);
  self->room.listener =
      gst_plug_listener_new (GST_ELEMENT (self), &self->settings, gst_plug_room_src_deliver);
  self->motions = g_hash_table_new_full (NULL, NULL, NULL, free_branch);
  self->voices = g_hash_table_new_full (NULL, NULL, NULL, free_branch);
  GST_OBJECT_FLAG_SET (self, GST_ELEMENT_FLAG_SOURCE);
}
