/* The fixed packet of Unity avatar apps: 649 bytes with the usual bones and shapes.
 *
 * A packet is a player id, a sequence number and a timestamp, then little-endian floats in Unity's
 * space: the root's position, rotation and scale, each bone's position and rotation, the shapes. */
#include "base/error.h"
#include "base/units.h"
#include "base/wire.h"
#include "model/frame.h"
#include "model/space.h"
#include "net/avatar-names.h"
#include "net/protocols.h"
#include "rig/face.h"

#define PREFIX_SIZE 9
#define ROOT_VALUES 10
#define BONE_VALUES 7
#define DEFAULT_N_SHAPES 10
#define ROOT_NAME "Root"

/* No measurement and no time in seconds is this large, but two in five random floats are. */
#define ABSURD 4e9f
#define NEGLIGIBLE 1e-30f

static guint
count_bones (const PlugProtocolOptions *options)
{
  return options->bones != NULL ? g_strv_length (options->bones) : PLUG_AVATAR_N_BONES;
}

static guint
count_shapes (const PlugProtocolOptions *options)
{
  return options->shapes != NULL ? g_strv_length (options->shapes) : DEFAULT_N_SHAPES;
}

static const char *
get_bone_name (const PlugProtocolOptions *options, guint bone)
{
  return options->bones != NULL ? options->bones[bone] : plug_avatar_bones[bone].name;
}

/* The node of @header that is nearest above the bone @name in the usual rig, or else @root. A bone
 * that is not of that rig gives @otherwise. */
static int
find_usual_parent (
    const PlugHeader *header, const PlugBoneMap *map, const char *name, int root, int otherwise)
{
  int usual = plug_avatar_find_bone (name);

  if (usual < 0)
    return otherwise;
  for (int bone = plug_avatar_bones[usual].parent; bone >= 0;
       bone = plug_avatar_bones[bone].parent) {
    int node = plug_avatar_find_node (header, map, plug_avatar_bones[bone].name);

    if (node != PLUG_NONE)
      return node;
  }
  return root;
}

static gboolean
recognise (
    const PlugProtocolOptions *options, const guint8 *data, gsize size, PlugIdentity *identity)
{
  gsize n_values = ROOT_VALUES + BONE_VALUES * count_bones (options) + count_shapes (options);

  if (size != PREFIX_SIZE + n_values * sizeof (float))
    return FALSE;
  identity->player_id = data[0];
  return identity->player_id != 0;
}

/* Whether the numbers could be a pose. */
static gboolean
is_plausible (const guint8 *data, gsize size)
{
  PlugCursor cursor = plug_cursor (data + PREFIX_SIZE, size - PREFIX_SIZE);
  gsize n_values = plug_cursor_left (&cursor) / sizeof (float);
  gsize n_absurd = 0;

  for (gsize i = 0; i < n_values; i++)
    n_absurd += !(fabsf (plug_float_from_bits (plug_cursor_u32 (&cursor))) < ABSURD);
  return n_absurd <= n_values / 10;
}

/* Whether every number is 0 or of an ordinary size. */
static gboolean
is_unmistakable (const guint8 *data, gsize size)
{
  PlugCursor cursor = plug_cursor (data + PREFIX_SIZE, size - PREFIX_SIZE);

  while (plug_cursor_left (&cursor) >= sizeof (float)) {
    float magnitude = fabsf (plug_float_from_bits (plug_cursor_u32 (&cursor)));

    if (magnitude != 0 && !(magnitude > NEGLIGIBLE && magnitude < ABSURD))
      return FALSE;
  }
  return TRUE;
}

typedef struct {
  const PlugProtocolOptions *options;
  PlugReadingFunc emit;
  gpointer user_data;
  PlugHeader *header; /* NULL if the options make none */
  float *values;
  gint64 milliseconds;
} Reader;

static PlugHeader *
make_header (const PlugProtocolOptions *options)
{
  g_autoptr (PlugHeader) header = plug_header_new ("avatar");
  int root = plug_header_add_node (header, ROOT_NAME, PLUG_NONE, NULL);

  for (guint i = 0; i < count_bones (options); i++)
    plug_header_add_node (header, get_bone_name (options, i), root, NULL);
  for (int node = 0; node < (int) header->n_nodes; node++) {
    plug_header_add_motion (header, node, PLUG_KIND_TRANSLATION);
    plug_header_add_motion (header, node, PLUG_KIND_ROTATION);
    if (node == root)
      plug_header_add_motion (header, node, PLUG_KIND_SCALE);
    else
      header->nodes[node].parent =
          find_usual_parent (header, NULL, header->nodes[node].name, root, root);
  }
  for (guint i = 0; i < count_shapes (options); i++) {
    g_autofree char *numbered = g_strdup_printf ("shape%u", i);

    plug_header_add_value (header, options->shapes != NULL ? options->shapes[i] : numbered,
        PLUG_KIND_SCALAR, PLUG_NONE, 0);
  }
  return plug_header_seal (header, NULL) ? g_steal_pointer (&header) : NULL;
}

static gpointer
reader_new (const PlugProtocolOptions *options, PlugReadingFunc emit, gpointer user_data)
{
  Reader *reader = g_new (Reader, 1);

  *reader = (Reader){ options, emit, user_data, .header = make_header (options) };
  if (reader->header != NULL)
    reader->values = g_new (float, reader->header->n_values);
  return reader;
}

static void
reader_free (gpointer data)
{
  Reader *reader = data;

  g_clear_pointer (&reader->header, plug_header_unref);
  g_free (reader->values);
  g_free (reader);
}

static void
read_timestamp (Reader *reader, guint32 bits, PlugReading *reading)
{
  if (reader->options->timestamp_format == PLUG_TIMESTAMP_MILLISECONDS) {
    reader->milliseconds += (gint32) (bits - (guint32) reader->milliseconds);
    reading->has_time = TRUE;
    reading->time = (gint64) ((guint64) reader->milliseconds * PLUG_MILLISECOND);
    reading->resolution = PLUG_MILLISECOND;
    return;
  }

  float seconds = plug_float_from_bits (bits);

  if (fabsf (seconds) < ABSURD)
    plug_reading_set_seconds (reading, seconds);
}

static gboolean
read_packet (gpointer user_data, const guint8 *data, gsize size, guint64 arrival)
{
  Reader *reader = user_data;
  PlugHeader *header = reader->header;
  PlugCursor cursor = plug_cursor (data + 1, size - 1);
  PlugReading reading = { .header = header, .values = reader->values, .arrival = arrival };

  if (header == NULL)
    return FALSE;

  reading.sequence = plug_cursor_u32 (&cursor);
  read_timestamp (reader, plug_cursor_u32 (&cursor), &reading);
  for (guint i = 0; i < header->n_values; i++)
    reader->values[i] = plug_float_from_bits (plug_cursor_u32 (&cursor));
  for (guint i = 0; i < header->n_properties; i++)
    plug_mirror_x (header->properties[i].kind, reader->values + header->properties[i].offset);
  reader->emit (&reading, reader->user_data);
  return TRUE;
}

typedef struct {
  int node; /* or PLUG_NONE */
  int ancestor;
} BoneSource;

typedef struct {
  const PlugProtocolOptions *options;
  PlugDatagramFunc send;
  gpointer user_data;
  GByteArray *packet;
  guint32 sequence;

  PlugHeader *header;
  guint player_id;
  int root;
  BoneSource *bones;
  int *shapes; /* properties, or PLUG_NONE */
} Writer;

static gpointer
writer_new (const PlugProtocolOptions *options, PlugDatagramFunc send, gpointer user_data)
{
  Writer *writer = g_new (Writer, 1);

  *writer = (Writer){ options, send, user_data, .packet = g_byte_array_new (),
    .bones = g_new (BoneSource, count_bones (options)),
    .shapes = g_new (int, count_shapes (options)) };
  return writer;
}

static void
writer_free (gpointer data)
{
  Writer *writer = data;

  g_clear_pointer (&writer->header, plug_header_unref);
  g_byte_array_unref (writer->packet);
  g_free (writer->bones);
  g_free (writer->shapes);
  g_free (writer);
}

/* If no node is called Root, the root is found above the hips. */
static int
find_root (const PlugHeader *header, const PlugBoneMap *map)
{
  int root = plug_avatar_find_node (header, map, ROOT_NAME);
  int node = plug_avatar_find_node (header, map, plug_avatar_bones[0].name);

  if (root != PLUG_NONE || node == PLUG_NONE)
    return root;
  while (header->nodes[node].parent != PLUG_NONE)
    root = node = header->nodes[node].parent;
  return root;
}

static void
note_missing (GString *missing, const char *name)
{
  g_string_append_printf (missing, "%s%s", missing->len > 0 ? ", " : "", name);
}

/* Both of these return how many they found. */
static guint
find_bones (Writer *writer, const PlugBoneMap *map, GString *missing)
{
  const PlugHeader *header = writer->header;
  guint n_found = 0;

  for (guint i = 0; i < count_bones (writer->options); i++) {
    const char *name = get_bone_name (writer->options, i);
    BoneSource *bone = &writer->bones[i];

    bone->node = plug_avatar_find_node (header, map, name);
    if (bone->node == PLUG_NONE) {
      note_missing (missing, name);
      continue;
    }
    bone->ancestor =
        find_usual_parent (header, map, name, writer->root, header->nodes[bone->node].parent);
    n_found++;
  }
  return n_found;
}

/* The first scalar from the property @first on, called @name unless that is NULL. */
static int
find_scalar (const PlugHeader *header, guint first, const char *name)
{
  for (guint i = first; i < header->n_properties; i++) {
    const PlugProperty *property = &header->properties[i];

    if (property->kind == PLUG_KIND_SCALAR &&
        (name == NULL || g_ascii_strcasecmp (property->label, name) == 0))
      return (int) i;
  }
  return PLUG_NONE;
}

/* One of ARKit's shapes is found by its meaning, however the stream spells it. */
static int
find_named_shape (const PlugHeader *header, const PlugFaceMap *map, const char *name)
{
  int shape = plug_face_find (name);
  int namesake = find_scalar (header, 0, name);

  if (shape < 0 || (namesake != PLUG_NONE && plug_face_map_shape (map, namesake) == PLUG_NONE))
    return namesake;
  return map->shapes[shape];
}

static guint
find_shapes (Writer *writer, GString *missing)
{
  GStrv names = writer->options->shapes;
  guint n_found = 0;
  guint next = 0;
  PlugFaceMap map = plug_face_map (writer->header);

  for (guint i = 0; i < count_shapes (writer->options); i++) {
    int shape = names != NULL ? find_named_shape (writer->header, &map, names[i])
                              : find_scalar (writer->header, next, NULL);

    writer->shapes[i] = shape;
    if (shape != PLUG_NONE) {
      next = (guint) shape + 1;
      n_found++;
    } else if (names != NULL) {
      note_missing (missing, names[i]);
    }
  }
  return n_found;
}

static gboolean
set_header (gpointer data, PlugHeader *header, guint player_id, GError **error)
{
  Writer *writer = data;
  g_autoptr (GString) missing = g_string_new (NULL);
  PlugHumanoid humanoid;
  const PlugBoneMap *map =
      writer->options->bones == NULL && plug_avatar_find_humanoid (header, &humanoid)
      ? &humanoid.map
      : NULL;

  g_clear_pointer (&writer->header, plug_header_unref);
  writer->header = plug_header_ref (header);
  writer->player_id = player_id;
  writer->root = find_root (header, map);
  if (map != NULL && humanoid.found_by != PLUG_FOUND_STATED)
    plug_protocol_report (writer->options, writer->user_data, FALSE,
        "its bones do not have Mixamo's names, so those of the humanoid that `plug info` shows are "
        "sent");

  guint n_found = find_bones (writer, map, missing);

  n_found += find_shapes (writer, missing);
  if (n_found == 0 && writer->root == PLUG_NONE)
    return plug_fail (error, PLUG_ERROR_NOT_FOUND,
        "the stream has nothing that the avatar packet holds: it lacks %s", missing->str);

  g_autoptr (GString) text = g_string_new (NULL);
  guint n_scalars = plug_header_count_kind (header, PLUG_KIND_SCALAR);

  if (writer->options->shapes == NULL && n_scalars > DEFAULT_N_SHAPES)
    g_string_printf (text,
        "only the first %d of the stream's %u scalars are sent, unless the shapes property names "
        "others%s",
        DEFAULT_N_SHAPES, n_scalars, missing->len > 0 ? "; " : "");
  if (missing->len > 0)
    g_string_append_printf (
        text, "these are not in the stream, and are sent as identity or zero: %s", missing->str);
  if (text->len > 0)
    plug_protocol_report (writer->options, writer->user_data, TRUE, "%s", text->str);
  return TRUE;
}

static void
append_floats (GByteArray *packet, const float *values, guint n_values)
{
  for (guint i = 0; i < n_values; i++)
    plug_append_u32 (packet, plug_float_to_bits (values[i]));
}

static void
append_pose (Writer *writer, const float *frame, BoneSource source, gboolean with_scale)
{
  PlugTransform pose = PLUG_TRANSFORM_IDENTITY;

  if (source.node != PLUG_NONE) {
    pose = plug_frame_get_relative (writer->header, frame, source.node, source.ancestor);
    plug_mirror_x (PLUG_KIND_TRANSLATION, pose.translation);
    plug_mirror_x (PLUG_KIND_ROTATION, pose.rotation);
  }
  append_floats (writer->packet, pose.translation, 3);
  append_floats (writer->packet, pose.rotation, 4);
  if (with_scale)
    append_floats (writer->packet, pose.scale, 3);
}

static gboolean
write_packet (gpointer data, guint64 time, const float *frame, GError **error)
{
  Writer *writer = data;
  GByteArray *packet = writer->packet;

  if (frame == NULL)
    return TRUE;

  g_byte_array_set_size (packet, 0);
  plug_append_u8 (packet, (guint8) writer->player_id);
  plug_append_u32 (packet, writer->sequence++);
  plug_append_u32 (packet,
      writer->options->timestamp_format == PLUG_TIMESTAMP_MILLISECONDS
          ? (guint32) ((time + PLUG_MILLISECOND / 2) / PLUG_MILLISECOND)
          : plug_float_to_bits ((float) ((double) time / PLUG_SECOND)));

  append_pose (writer, frame, (BoneSource){ writer->root, PLUG_NONE }, TRUE);
  for (guint i = 0, n = count_bones (writer->options); i < n; i++)
    append_pose (writer, frame, writer->bones[i], FALSE);
  for (guint i = 0, n = count_shapes (writer->options); i < n; i++) {
    int shape = writer->shapes[i];
    float weight = shape != PLUG_NONE ? frame[writer->header->properties[shape].offset] : 0;

    append_floats (packet, &weight, 1);
  }
  writer->send (packet->data, packet->len, writer->user_data);
  return TRUE;
}

const PlugProtocol plug_avatar_protocol = {
  .name = "avatar",
  .description = "The fixed 649-byte packet of Unity avatar apps",
  .default_port = 8080,
  .sends_player_id = TRUE,
  .order = PLUG_ORDER_SEQUENCE,
  .recognise = recognise,
  .is_plausible = is_plausible,
  .is_unmistakable = is_unmistakable,
  .reader_new = reader_new,
  .reader_free = reader_free,
  .read = read_packet,
  .writer_new = writer_new,
  .writer_free = writer_free,
  .set_header = set_header,
  .write = write_packet,
};
