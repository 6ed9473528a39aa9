#include "base/containers.h"
#include "base/error.h"
#include "base/units.h"
#include "model/frame.h"
#include "model/origin.h"
#include "net/trackers/osc.h"
#include "net/trackers/vmc-private.h"
#include "rig/face.h"
#include "rig/humanoid.h"

/* The largest that UDP carries over IPv4. */
#define MAX_DATAGRAM_SIZE 65507

/* One message of each frame. */
typedef struct {
  PlugVmcKind kind;
  const char *name;
  int node;     /* PLUG_NONE for the identity */
  int ancestor; /* what its pose is relative to */
  int property; /* a weight or a field of view, or PLUG_NONE */
  float full_weight;
  double origin;
} Item;

typedef struct {
  PlugDatagramFunc send;
  gpointer user_data;
  guint size_limit;

  PlugHeader *header;
  GArray *items;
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
    .send = send,
    .user_data = user_data,
    .size_limit = options->single_bundle ? MAX_DATAGRAM_SIZE : PLUG_DATAGRAM_SIZE,
    .items = g_array_new (FALSE, FALSE, sizeof (Item)),
    .message = g_byte_array_new (),
    .bundle = g_byte_array_new (),
    .last_time = PLUG_NO_TIME,
  };
  return writer;
}

void
plug_vmc_writer_free (gpointer data)
{
  Writer *writer = data;

  g_clear_pointer (&writer->header, plug_header_unref);
  g_array_unref (writer->items);
  g_byte_array_unref (writer->message);
  g_byte_array_unref (writer->bundle);
  g_free (writer);
}

static void
add_item (Writer *writer, Item item)
{
  g_array_append_val (writer->items, item);
}

static void
add_humanoid (Writer *writer, int root, char **warning)
{
  g_autoptr (GString) missing = g_string_new (NULL);
  int nodes[PLUG_HUMANOID_N_BONES];

  plug_humanoid_match (writer->header, nodes);
  for (int i = 0; i < PLUG_HUMANOID_N_BONES; i++) {
    if (nodes[i] != PLUG_NONE)
      add_item (writer,
          (Item){ PLUG_VMC_BONE, plug_humanoid[i].name, nodes[i],
              plug_humanoid_get_parent_node (nodes, i, root), .property = PLUG_NONE });
    else if (plug_humanoid[i].is_required)
      g_string_append_printf (missing, ", %s", plug_humanoid[i].name);
  }
  if (writer->items->len > 0 || root != PLUG_NONE) {
    Item placement = { PLUG_VMC_ROOT, "root", root, PLUG_NONE, .property = PLUG_NONE };

    g_array_prepend_val (writer->items, placement);
  }
  if (missing->len > 0 && writer->header->n_nodes > 0)
    *warning = g_strconcat ("the stream has nothing for the VMC bones", missing->str + 1, NULL);
}

static int
find_field_of_view (const PlugHeader *header, int node)
{
  for (guint i = 0; i < header->n_properties; i++) {
    const PlugProperty *property = &header->properties[i];

    if (property->node == node && g_str_equal (property->name, PLUG_VMC_FIELD_OF_VIEW))
      return (int) i;
  }
  return PLUG_NONE;
}

/* Devices, cameras and extra bones go out again as they came in. */
static void
add_if_from_vmc (Writer *writer, int index, int root)
{
  const PlugNode *node = &writer->header->nodes[index];

  for (PlugVmcKind kind = 0; kind < PLUG_VMC_N_KINDS && node->id != NULL; kind++) {
    g_autofree char *id = plug_vmc_dup_node_id (kind, node->name);

    if (kind != PLUG_VMC_BLEND && g_str_equal (node->id, id))
      add_item (writer,
          (Item){ kind, node->name, index, kind == PLUG_VMC_BONE ? root : PLUG_NONE,
              .property = kind == PLUG_VMC_CAMERA ? find_field_of_view (writer->header, index)
                                                  : PLUG_NONE });
  }
}

static void
add_weights (Writer *writer)
{
  const PlugHeader *header = writer->header;
  PlugFaceMap map = plug_face_map (header);
  g_autofree double *origins = plug_header_dup_origins (header);

  for (int i = 0; i < (int) header->n_properties; i++) {
    if (header->properties[i].node == PLUG_NONE || plug_face_map_shape (&map, i) != PLUG_NONE)
      add_item (writer,
          (Item){ PLUG_VMC_BLEND, plug_face_map_name (&map, header, i), PLUG_NONE, PLUG_NONE, i,
              plug_face_full_weight (header, i),
              origins != NULL ? origins[header->properties[i].offset] : 0 });
  }
}

/* Adds to @warning how many properties go into no message. Joints above a bone are part of it. */
static void
warn_of_unsent (const Writer *writer, char **warning)
{
  const PlugHeader *header = writer->header;
  g_autofree gboolean *moves_a_bone = g_new0 (gboolean, header->n_nodes + 1);
  g_autofree gboolean *is_sent = g_new0 (gboolean, header->n_properties + 1);
  g_autofree char *first = NULL;
  guint n_unsent = 0;

  PLUG_FOR_ELEMENTS (const Item, item, writer->items) {
    if (item->property != PLUG_NONE)
      is_sent[item->property] = TRUE;
    for (int node = item->node; node != PLUG_NONE; node = header->nodes[node].parent)
      moves_a_bone[node] = TRUE;
  }
  for (int i = 0; i < (int) header->n_properties; i++) {
    const PlugProperty *property = &header->properties[i];

    if (!is_sent[i] && !(plug_kind_is_motion (property->kind) && moves_a_bone[property->node]) &&
        n_unsent++ == 0)
      first = plug_header_dup_property_name (header, i);
  }
  if (n_unsent == 0)
    return;

  g_autofree char *earlier = *warning;

  *warning = g_strdup_printf ("VMC has no place for %u of the stream's properties, such as %s%s%s",
      n_unsent, first, earlier != NULL ? "; " : "", earlier != NULL ? earlier : "");
}

gboolean
plug_vmc_set_header (
    gpointer data, PlugHeader *header, guint player_id, char **warning, GError **error)
{
  Writer *writer = data;
  int root = plug_find_bone (header, PLUG_VMC_ROOT_NODE);

  plug_header_ref (header);
  g_clear_pointer (&writer->header, plug_header_unref);
  writer->header = header;
  g_array_set_size (writer->items, 0);

  add_humanoid (writer, root, warning);
  for (guint i = 0; i < header->n_nodes; i++)
    add_if_from_vmc (writer, (int) i, root);
  add_weights (writer);
  warn_of_unsent (writer, warning);

  if (writer->items->len > 0)
    return TRUE;
  g_clear_pointer (warning, g_free);
  return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
      "VMC carries a humanoid's bones and blend shapes, and the stream \"%s\" has neither",
      header->name);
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
write_item (Writer *writer, const Item *item, const float *frame)
{
  guint n_floats = plug_vmc_count_floats (item->kind);
  float values[PLUG_VMC_MAX_FLOATS] = { [6] = 1 };
  char types[] = ",sffffffff";

  if (item->node != PLUG_NONE) {
    PlugTransform pose =
        plug_frame_get_relative (writer->header, frame, item->node, item->ancestor);

    memcpy (values, pose.translation, sizeof pose.translation);
    memcpy (values + 3, pose.rotation, sizeof pose.rotation);
    plug_vmc_mirror_pose (values);
  }
  if (item->property != PLUG_NONE)
    values[n_floats - 1] = frame[writer->header->properties[item->property].offset];
  if (item->kind == PLUG_VMC_BLEND)
    values[0] = (float) ((item->origin + values[0]) / item->full_weight);

  types[2 + n_floats] = '\0';
  start_message (writer, plug_vmc_addresses[item->kind], types);
  plug_osc_append_string (writer->message, item->name);
  for (guint i = 0; i < n_floats; i++)
    plug_append_be (writer->message, plug_float_to_bits (values[i]), 4);
  finish_message (writer);
}

void
plug_vmc_write (gpointer data, guint64 time, const float *values)
{
  Writer *writer = data;
  gboolean has_weights = FALSE;

  if (values == NULL)
    return;

  /* T starts at zero, where a float32 is finest, and does not go back after a seek. */
  if (time > writer->last_time)
    writer->elapsed += time - writer->last_time;
  writer->last_time = time;

  plug_osc_start_bundle (writer->bundle);
  PLUG_FOR_ELEMENTS (const Item, item, writer->items) {
    write_item (writer, item, values);
    has_weights |= item->kind == PLUG_VMC_BLEND;
  }
  if (has_weights) {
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
