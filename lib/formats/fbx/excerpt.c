#include "formats/fbx/excerpt.h"

#include "base/wire.h"

#define VERSION 7400
#define TICKS G_GINT64_CONSTANT (46186158000) /* in a second */
#define END_MARK_SIZE 13

/* The identifiers of objects. A node's is followed by those of its curve nodes and curves. */
enum {
  ROOT,
  STACK,
  LAYER,
  FIRST_NODE
};
#define IDS_PER_PART 4
#define IDS_PER_NODE (1 + PLUG_FBX_N_MOVING_PARTS * IDS_PER_PART)

static const char *const axis_names[] = { "d|X", "d|Y", "d|Z" };

static void
append_u64 (GByteArray *out, guint64 value)
{
  plug_append_u32 (out, (guint32) value);
  plug_append_u32 (out, (guint32) (value >> 32));
}

static void
patch_u32 (GByteArray *out, guint offset, guint32 value)
{
  value = GUINT32_TO_LE (value);
  memcpy (out->data + offset, &value, sizeof value);
}

static void
append_value (GByteArray *out, char type, va_list *arguments)
{
  plug_append_u8 (out, type == 'N' ? 'S' : type);
  if (type == 'I') {
    plug_append_u32 (out, va_arg (*arguments, int));
  } else if (type == 'L') {
    append_u64 (out, va_arg (*arguments, gint64));
  } else if (type == 'D') {
    double number = va_arg (*arguments, double);
    guint64 bits;

    memcpy (&bits, &number, sizeof bits);
    append_u64 (out, bits);
  } else if (type == 'S' || type == 'N') {
    const char *text = va_arg (*arguments, const char *);

    plug_append_u32 (out, strlen (text) + (type == 'N' ? 7 : 0));
    g_byte_array_append (out, (const guint8 *) text, strlen (text));
    g_byte_array_append (out, (const guint8 *) "\0\1Model", type == 'N' ? 7 : 0);
  } else {
    const GByteArray *elements = va_arg (*arguments, const GByteArray *);

    plug_append_u32 (out, elements->len / (type == 'l' ? 8 : 4));
    plug_append_u32 (out, 0);
    plug_append_u32 (out, elements->len);
    g_byte_array_append (out, elements->data, elements->len);
  }
}

/* Appends a record, and returns its offset. @types has FBX's letter for each value that follows, or
 * N for the name of a model. */
static guint
put (GByteArray *out, const char *name, const char *types, ...)
{
  guint start = out->len;
  va_list arguments;

  g_byte_array_set_size (out, start + 12);
  plug_append_u8 (out, strlen (name));
  g_byte_array_append (out, (const guint8 *) name, strlen (name));

  guint values = out->len;

  va_start (arguments, types);
  for (const char *type = types; *type != '\0'; type++)
    append_value (out, *type, &arguments);
  va_end (arguments);
  patch_u32 (out, start, out->len);
  patch_u32 (out, start + 4, strlen (types));
  patch_u32 (out, start + 8, out->len - values);
  return start;
}

static void
end_list (GByteArray *out)
{
  g_byte_array_append (out, (const guint8[END_MARK_SIZE]){ 0 }, END_MARK_SIZE);
}

/* Makes all that has been put since @record its children. */
static void
enclose (GByteArray *out, guint record)
{
  end_list (out);
  patch_u32 (out, record, out->len);
}

static void
put_empty (GByteArray *out, const char *name, gint64 id)
{
  guint object = put (out, name, "LSS", id, "", "");

  enclose (out, put (out, "Properties70", ""));
  enclose (out, object);
}

static void
put_model (GByteArray *out, const PlugFbxNode *node, guint index, gint64 id)
{
  g_autofree char *name = g_strdup_printf ("%u", index);
  const double *turn = node->parts[PLUG_FBX_PRE_ROTATION];
  guint model = put (out, "Model", "LNS", id, name, "Null");
  guint properties = put (out, "Properties70", "");

  put (out, "P", "SSSSI", "RotationOrder", "enum", "", "", node->rotation_order);
  put (out, "P", "SSSSDDD", "PreRotation", "Vector3D", "Vector", "", turn[0], turn[1], turn[2]);
  enclose (out, properties);
  enclose (out, model);
}

static void
put_curve (GByteArray *out, const PlugFbxMover *mover, guint part, guint axis, gint64 id,
    const double *times, guint n_times)
{
  const PlugFbxChannel *channel = mover->motion.parts[part];
  g_autoptr (GByteArray) ticks = g_byte_array_new ();
  g_autoptr (GByteArray) values = g_byte_array_new ();
  guint curve = put (out, "AnimationCurve", "LSS", id, "", "");

  /* One curve with a key on every frame makes assimp give them all. */
  if (channel == NULL && part + axis > 0)
    n_times = 1;
  for (guint i = 0; i < n_times; i++) {
    double value = channel != NULL ? plug_fbx_channel_evaluate (channel, axis, times[i])
                                   : mover->node->parts[part][axis];

    /* Newer versions of assimp add keys for every half turn between two of them. */
    if (part == PLUG_FBX_ROTATION)
      value = remainder (value, 360);
    if (part == PLUG_FBX_SCALING && fabs (value) < PLUG_FBX_MIN_SCALE)
      value = PLUG_FBX_MIN_SCALE;
    append_u64 (ticks, i * TICKS);
    plug_append_u32 (values, plug_float_to_bits ((float) value));
  }
  put (out, "KeyTime", "l", ticks);
  put (out, "KeyValueFloat", "f", values);
  enclose (out, curve);
}

static gint64
get_id (guint mover, int part, int axis)
{
  gint64 node = FIRST_NODE + (gint64) mover * IDS_PER_NODE;

  return part < 0 ? node : node + 2 + (gint64) part * IDS_PER_PART + axis;
}

static void
put_objects (
    GByteArray *out, const PlugFbxMover *movers, guint n_movers, const double *times, guint n_times)
{
  guint objects = put (out, "Objects", "");

  put_empty (out, "AnimationStack", STACK);
  put_empty (out, "AnimationLayer", LAYER);
  for (guint i = 0; i < n_movers; i++) {
    put_model (out, movers[i].node, i, get_id (i, -1, -1));
    for (int part = 0; part < PLUG_FBX_N_MOVING_PARTS; part++) {
      put_empty (out, "AnimationCurveNode", get_id (i, part, -1));
      for (int axis = 0; axis < 3; axis++)
        put_curve (out, &movers[i], part, axis, get_id (i, part, axis), times, n_times);
    }
  }
  enclose (out, objects);
}

static void
put_connections (GByteArray *out, guint n_movers)
{
  guint connections = put (out, "Connections", "");

  put (out, "C", "SLL", "OO", (gint64) LAYER, (gint64) STACK);
  for (guint i = 0; i < n_movers; i++) {
    put (out, "C", "SLL", "OO", get_id (i, -1, -1), (gint64) ROOT);
    for (int part = 0; part < PLUG_FBX_N_MOVING_PARTS; part++) {
      gint64 curve_node = get_id (i, part, -1);

      put (out, "C", "SLL", "OO", curve_node, (gint64) LAYER);
      put (out, "C", "SLLS", "OP", curve_node, get_id (i, -1, -1), plug_fbx_part_names[part]);
      for (int axis = 0; axis < 3; axis++)
        put (out, "C", "SLLS", "OP", get_id (i, part, axis), curve_node, axis_names[axis]);
    }
  }
  enclose (out, connections);
}

GBytes *
plug_fbx_write_excerpt (
    const PlugFbxMover *movers, guint n_movers, const double *times, guint n_times)
{
  GByteArray *out = g_byte_array_new ();

  g_byte_array_append (out, (const guint8 *) PLUG_FBX_MAGIC, sizeof PLUG_FBX_MAGIC);
  plug_append_u32 (out, VERSION);

  guint header = put (out, "FBXHeaderExtension", "");

  put (out, "FBXVersion", "I", VERSION);
  enclose (out, header);
  put_objects (out, movers, n_movers, times, n_times);
  put_connections (out, n_movers);
  end_list (out);
  return g_byte_array_free_to_bytes (out);
}
