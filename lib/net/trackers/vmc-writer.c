/* Sends a stream that came from VMC as it came, and any other on the normalised humanoid. */
#include "base/containers.h"
#include "base/error.h"
#include "base/units.h"
#include "model/remap.h"
#include "net/trackers/vmc-items.h"
#include "net/trackers/vmc-origin.h"
#include "retarget/face-driver.h"
#include "retarget/retargeter.h"
#include "rig/face.h"

/* The largest that UDP carries over IPv4. */
#define MAX_DATAGRAM_SIZE 65507

typedef struct {
  const PlugProtocolOptions *options;
  PlugDatagramFunc send;
  gpointer user_data;
  guint size_limit;

  /* A frame is made of these three, in this order. */
  PlugVmcItems body;    /* from the retargeter */
  PlugVmcItems source;  /* straight from the stream */
  PlugVmcItems presets; /* from the face driver */

  PlugRetargeter *retargeter; /* or NULL */
  PlugRemap *to_retargeter;
  float *retargeter_input;
  PlugFaceDriver *face; /* or NULL */
  float *preset_weights;

  GByteArray *message;
  GByteArray *bundle;
  guint64 last_time; /* or PLUG_NO_TIME */
  guint64 elapsed;
} Writer;

gpointer
plug_vmc_writer_new (const PlugProtocolOptions *options, PlugDatagramFunc send, gpointer user_data)
{
  Writer *writer = g_new (Writer, 1);

  *writer = (Writer){
    .options = options,
    .send = send,
    .user_data = user_data,
    .size_limit = options->single_bundle ? MAX_DATAGRAM_SIZE : PLUG_DATAGRAM_SIZE,
    .message = g_byte_array_new (),
    .bundle = g_byte_array_new (),
    .last_time = PLUG_NO_TIME,
  };
  plug_vmc_items_init (&writer->body);
  plug_vmc_items_init (&writer->source);
  plug_vmc_items_init (&writer->presets);
  return writer;
}

void
plug_vmc_writer_free (gpointer data)
{
  Writer *writer = data;

  g_clear_pointer (&writer->retargeter, plug_retargeter_free);
  g_clear_pointer (&writer->face, plug_face_driver_free);
  g_clear_pointer (&writer->to_retargeter, plug_remap_free);
  g_free (writer->retargeter_input);
  g_free (writer->preset_weights);
  plug_vmc_items_clear (&writer->body);
  plug_vmc_items_clear (&writer->source);
  plug_vmc_items_clear (&writer->presets);
  g_byte_array_unref (writer->message);
  g_byte_array_unref (writer->bundle);
  g_free (writer);
}

static void
send_bundle (Writer *writer)
{
  writer->send (writer->bundle->data, writer->bundle->len, writer->user_data);
  plug_osc_start_bundle (writer->bundle);
}

static void
start_message (Writer *writer, const char *address, const char *types)
{
  g_byte_array_set_size (writer->message, 0);
  plug_osc_append_string (writer->message, address);
  plug_osc_append_string (writer->message, types);
}

static void
finish_message (Writer *writer)
{
  if (writer->bundle->len + sizeof (guint32) + writer->message->len > writer->size_limit)
    send_bundle (writer);
  plug_append_be (writer->bundle, writer->message->len, 4);
  g_byte_array_append (writer->bundle, writer->message->data, writer->message->len);
}

static void
write_items (Writer *writer, const PlugVmcItems *items, const float *frame)
{
  PLUG_FOR_ELEMENTS (const PlugVmcItem, item, items->all) {
    guint n_floats = plug_vmc_count_floats (item->kind);
    float values[PLUG_VMC_MAX_FLOATS];
    char types[] = ",sffffffff";

    plug_vmc_item_read (item, items->header, frame, values);
    types[2 + n_floats] = '\0';
    start_message (writer, plug_vmc_addresses[item->kind], types);
    plug_osc_append_string (writer->message, item->name);
    for (guint i = 0; i < n_floats; i++)
      plug_append_be (writer->message, plug_float_to_bits (values[i]), 4);
    finish_message (writer);
  }
}

static void
take_body_header (gpointer data, PlugHeader *header)
{
  Writer *writer = data;

  plug_vmc_items_reset (&writer->body, header);
  plug_vmc_items_add_normalised (&writer->body);
}

static void
write_body (gpointer data, guint64 time, guint64 duration, const float *values)
{
  Writer *writer = data;

  if (values != NULL)
    write_items (writer, &writer->body, values);
}

static void
pass_message (gpointer data, const char *text, gboolean is_warning)
{
  Writer *writer = data;

  /* Nothing is guessed of a stream that is on a character already. */
  if (is_warning ||
      plug_header_get_metadata (writer->source.header, PLUG_CHARACTER_METADATA) == NULL)
    plug_protocol_report (writer->options, writer->user_data, is_warning, "%s", text);
}

static void
drop_body (Writer *writer)
{
  g_clear_pointer (&writer->retargeter, plug_retargeter_free);
  plug_vmc_items_reset (&writer->body, NULL);
}

static gboolean
set_up_body (Writer *writer, PlugHeader *header, GError **error)
{
  static const PlugRetargetOptions options = { .feet = PLUG_FEET_FREE, .is_live = TRUE };
  static const PlugRetargetOutput output = { take_body_header, write_body, pass_message };

  /* The retargeter would warn that it leaves out the devices, which are sent all the same. */
  g_autoptr (PlugHeader) input = plug_vmc_dup_without_devices (header);

  g_clear_pointer (&writer->to_retargeter, plug_remap_free);
  writer->to_retargeter = plug_remap_new (header, input);
  writer->retargeter_input = g_renew (float, writer->retargeter_input, input->n_values + 1);
  if (writer->retargeter == NULL)
    writer->retargeter = plug_retargeter_new (&options, &output, writer);
  return plug_retargeter_set_header (writer->retargeter, input, error);
}

static gboolean
has_arkit_weights (const PlugHeader *header)
{
  PlugFaceMap map = plug_face_map (header);

  for (int shape = 0; shape < PLUG_FACE_N_WEIGHTS; shape++) {
    if (map.shapes[shape] != PLUG_NONE)
      return TRUE;
  }
  return FALSE;
}

static gboolean
set_up_presets (Writer *writer, PlugHeader *header, GError **error)
{
  g_autoptr (PlugFaceRig) rig = plug_face_rig_new_presets ();
  g_autoptr (PlugHeader) presets = plug_header_new ("presets");

  writer->face = plug_face_driver_new (header, rig, TRUE, presets);
  if (!plug_header_seal (presets, error))
    return FALSE;
  writer->preset_weights = g_renew (float, writer->preset_weights, presets->n_values + 1);
  plug_vmc_items_reset (&writer->presets, presets);
  plug_vmc_items_add_weights (&writer->presets, NULL);
  return TRUE;
}

static gboolean
has_metadata (const PlugHeader *header, const char *key, const char *value)
{
  return g_strcmp0 (plug_header_get_metadata (header, key), value) == 0;
}

/* An unknown avatar may have ARKit's shapes or only presets, so it is sent both. A known one is
 * sent what a receiver can reach, which of a VRM is its expressions and not its shapes. */
static gboolean
set_up_face (Writer *writer, PlugHeader *header, GError **error)
{
  gboolean is_on_character = plug_header_get_metadata (header, PLUG_FACE_TARGETS) != NULL;
  gboolean needs_presets = has_metadata (header, PLUG_FACE_TARGETS, PLUG_FACE_TARGETS_SHAPES) &&
      has_metadata (header, PLUG_FACE_ARKIT_EXPRESSIONS, "no");

  if (has_arkit_weights (header) && (!is_on_character || needs_presets) &&
      !set_up_presets (writer, header, error))
    return FALSE;
  if (needs_presets && writer->face != NULL)
    plug_protocol_report (writer->options, writer->user_data, FALSE,
        "VMC reaches only a character's expressions, and none of them has ARKit's names, so its "
        "face is sent as VRM's presets");
  else
    plug_vmc_items_add_weights (&writer->source, &writer->presets);
  return TRUE;
}

gboolean
plug_vmc_set_header (gpointer data, PlugHeader *header, guint player_id, GError **error)
{
  Writer *writer = data;

  g_clear_pointer (&writer->face, plug_face_driver_free);
  plug_vmc_items_reset (&writer->presets, NULL);
  plug_vmc_items_reset (&writer->source, header);
  if (header->n_properties + header->n_nodes == 0)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
        "VMC carries a humanoid's bones and blend shapes, and the stream \"%s\" has neither",
        header->name);

  if (!plug_vmc_is_origin (header)) {
    plug_vmc_items_add_devices (&writer->source);
    return set_up_face (writer, header, error) && set_up_body (writer, header, error);
  }
  drop_body (writer);
  plug_vmc_items_add_received (&writer->source);
  plug_vmc_items_add_devices (&writer->source);
  plug_vmc_items_add_weights (&writer->source, NULL);
  return TRUE;
}

/* The retargeter is live, so it has written the frame's bones by the time that this returns. */
static gboolean
push_body (Writer *writer, const float *values, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (writer->retargeter == NULL)
    return TRUE;
  plug_remap_apply (writer->to_retargeter, values, writer->retargeter_input);
  if (plug_retargeter_push (
          writer->retargeter, writer->elapsed, PLUG_NO_TIME, writer->retargeter_input, &failure))
    return TRUE;
  if (!g_error_matches (failure, PLUG_ERROR, PLUG_ERROR_UNSUPPORTED))
    return plug_pass_error (error, &failure);
  if (writer->source.all->len == 0)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
        "VMC carries a humanoid's bones and blend shapes, and %s", failure->message);

  plug_protocol_report (
      writer->options, writer->user_data, TRUE, "no bones are sent, since %s", failure->message);
  drop_body (writer);
  return TRUE;
}

static gboolean
has_weights (const PlugVmcItems *items)
{
  guint n_items = items->all->len;

  /* They come last. */
  return n_items > 0 && g_array_index (items->all, PlugVmcItem, n_items - 1).kind == PLUG_VMC_BLEND;
}

static void
finish_frame (Writer *writer)
{
  if (has_weights (&writer->source) || has_weights (&writer->presets)) {
    start_message (writer, PLUG_VMC_APPLY, ",");
    finish_message (writer);
  }
  start_message (writer, PLUG_VMC_OK, ",i");
  plug_append_be (writer->message, 1, 4);
  finish_message (writer);
  start_message (writer, PLUG_VMC_TIME, ",f");
  plug_append_be (
      writer->message, plug_float_to_bits ((float) ((double) writer->elapsed / PLUG_SECOND)), 4);
  finish_message (writer);
  send_bundle (writer);
}

gboolean
plug_vmc_write (gpointer data, guint64 time, const float *values, GError **error)
{
  Writer *writer = data;
  PlugFaceTurns turns;

  /* VMC cannot mark a gap. */
  if (values == NULL) {
    if (writer->retargeter != NULL)
      plug_retargeter_reset (writer->retargeter);
    return TRUE;
  }

  /* T starts at zero, where a float32 is finest, and does not go back after a seek. */
  if (time > writer->last_time)
    writer->elapsed += time - writer->last_time;
  writer->last_time = time;

  plug_osc_start_bundle (writer->bundle);
  if (!push_body (writer, values, error))
    return FALSE;
  write_items (writer, &writer->source, values);
  if (writer->face != NULL) {
    plug_face_driver_apply (writer->face, values, writer->preset_weights, &turns);
    write_items (writer, &writer->presets, writer->preset_weights);
  }
  finish_frame (writer);
  return TRUE;
}
