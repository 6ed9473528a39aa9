#include "plume/unity.h"

#include "model/header.h"
#include "model/space.h"

#define GUID_DIGITS 32

PlugUnityKind
plug_unity_kind (PlugCursor url)
{
  /* Before PLUME 3, RectTransformUpdate was outside `ui` and held no pose. */
  static const struct {
    const char *ending;
    PlugUnityKind kind;
  } kinds[] = {
#define UNITY(name) "/plume.sample.unity." name
    { UNITY ("TransformUpdate"), PLUG_UNITY_TRANSFORM_UPDATE },
    { UNITY ("ui.RectTransformUpdate"), PLUG_UNITY_TRANSFORM_UPDATE },
    { UNITY ("TransformCreate"), PLUG_UNITY_TRANSFORM_CREATE },
    { UNITY ("ui.RectTransformCreate"), PLUG_UNITY_TRANSFORM_CREATE },
    { UNITY ("RectTransformCreate"), PLUG_UNITY_TRANSFORM_CREATE },
    { UNITY ("TransformDestroy"), PLUG_UNITY_TRANSFORM_DESTROY },
    { UNITY ("ui.RectTransformDestroy"), PLUG_UNITY_TRANSFORM_DESTROY },
    { UNITY ("RectTransformDestroy"), PLUG_UNITY_TRANSFORM_DESTROY },
    { UNITY ("GameObjectCreate"), PLUG_UNITY_OBJECT_CREATE },
    { UNITY ("GameObjectUpdate"), PLUG_UNITY_OBJECT_UPDATE },
    { UNITY ("GameObjectDestroy"), PLUG_UNITY_OBJECT_DESTROY },
    { UNITY ("SkinnedMeshRendererUpdate"), PLUG_UNITY_SHAPE_LIST },
    { UNITY ("SkinnedMeshRendererBlendShapeUpdate"), PLUG_UNITY_PACKED_SHAPES },
#undef UNITY
  };

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++) {
    gsize size = strlen (kinds[i].ending);

    if (plug_cursor_left (&url) >= size && memcmp (url.end - size, kinds[i].ending, size) == 0)
      return kinds[i].kind;
  }
  return PLUG_UNITY_OTHER;
}

gboolean
plug_unity_parse_guid (PlugCursor text, PlugUnityGuid guid)
{
  const guint8 *at = text.at;
  gsize n_digits = 0;

  for (; at < text.end && (*at == '-' || (g_ascii_isxdigit (*at) && n_digits < GUID_DIGITS));
       at++) {
    if (*at != '-')
      guid[n_digits++] = g_ascii_tolower ((char) *at);
  }
  guid[n_digits] = '\0';
  if (at == text.end && strspn (guid, "0") == n_digits) {
    guid[0] = '\0';
    return FALSE;
  }
  if (at < text.end || n_digits < GUID_DIGITS) {
    g_autofree char *hash =
        g_compute_checksum_for_data (G_CHECKSUM_MD5, text.at, plug_cursor_left (&text));

    g_strlcpy (guid, hash, GUID_DIGITS + 1);
  }
  return TRUE;
}

gboolean
plug_unity_find_transform (PlugUnityKind kind, PlugCursor item, PlugUnityGuid guid)
{
  PlugCursor subject = plug_find_field (item, PLUG_UNITY_SUBJECT);

  if (kind >= PLUG_UNITY_TRANSFORM_CREATE && kind <= PLUG_UNITY_TRANSFORM_DESTROY)
    return plug_unity_parse_guid (plug_find_field (subject, PLUG_UNITY_GUID), guid);
  if (kind >= PLUG_UNITY_SHAPE_LIST || kind == PLUG_UNITY_OTHER)
    subject = plug_find_field (subject, PLUG_UNITY_COMPONENT_OBJECT);
  return plug_unity_parse_guid (plug_find_field (subject, PLUG_UNITY_OBJECT_TRANSFORM), guid);
}

gboolean
plug_unity_find_parent (PlugCursor update, PlugUnityGuid guid)
{
  gboolean is_set = FALSE;

  for (PlugField field; plug_cursor_field (&update, &field);) {
    if (plug_field_is (&field, PLUG_UNITY_PARENT, PLUG_WIRE_BYTES)) {
      plug_unity_parse_guid (plug_find_field (field.content, PLUG_UNITY_GUID), guid);
      is_set = TRUE;
    }
  }
  return is_set;
}

void
plug_unity_put_pose (GByteArray *out, guint number, PlugTransform local)
{
  PlugKind kind = plug_unity_pose_kind (number);
  float *values = plug_unity_pose_part (&local, number);
  guint8 bytes[2 + 4 * 5];
  guint size = 2;

  plug_mirror_x (kind, values);
  for (guint i = 0; i < plug_kind_width (kind); i++) {
    if (plug_float_to_bits (values[i]) == 0)
      continue;
    bytes[size] = (i + 1) << 3 | PLUG_WIRE_FIXED32;
    memcpy (bytes + size + 1, &values[i], sizeof (float));
    size += 5;
  }
  bytes[0] = number << 3 | PLUG_WIRE_BYTES;
  bytes[1] = size - 2;
  g_byte_array_append (out, bytes, size);
}

static void
map_weight_list (PlugCursor list, PlugUnityWeightFunc func, gpointer user_data, GByteArray *out)
{
  PlugField entry;
  PlugField field;

  while (plug_cursor_field (&list, &entry)) {
    if (!plug_field_is (&entry, PLUG_UNITY_LIST_WEIGHT, PLUG_WIRE_BYTES))
      continue;

    guint64 index = plug_find_varint (entry.content, PLUG_UNITY_WEIGHT_INDEX);
    guint mark = plug_begin_field (out, PLUG_UNITY_LIST_WEIGHT);
    float weight = 0;

    while (plug_cursor_field (&entry.content, &field)) {
      if (plug_field_is (&field, PLUG_UNITY_WEIGHT_VALUE, PLUG_WIRE_FIXED32))
        weight = plug_float_from_bits (plug_cursor_u32 (&field.content));
    }
    plug_put_nonzero (out, PLUG_UNITY_WEIGHT_INDEX, index);
    plug_put_float (out, PLUG_UNITY_WEIGHT_VALUE, func ((guint) index, weight, user_data));
    plug_end_field (out, mark);
  }
}

static void
map_packed_weights (PlugCursor list, PlugUnityWeightFunc func, gpointer user_data, GByteArray *out)
{
  for (guint i = 0; plug_cursor_left (&list) >= sizeof (float); i++) {
    float weight = plug_float_from_bits (plug_cursor_u32 (&list));

    plug_append_u32 (out, plug_float_to_bits (func (i, weight, user_data)));
  }
}

void
plug_unity_map_weights (PlugUnityKind kind, PlugCursor item, PlugUnityWeightFunc func,
    gpointer user_data, GByteArray *out)
{
  gboolean is_list = kind == PLUG_UNITY_SHAPE_LIST;
  guint number = is_list ? PLUG_UNITY_WEIGHT_LIST : PLUG_UNITY_PACKED_WEIGHTS;
  const guint8 *start = item.at;
  PlugField field;

  for (; plug_cursor_field (&item, &field); start = item.at) {
    if (plug_field_is (&field, number, PLUG_WIRE_BYTES)) {
      guint mark = plug_begin_field (out, number);

      (is_list ? map_weight_list : map_packed_weights) (field.content, func, user_data, out);
      plug_end_field (out, mark);
    } else {
      g_byte_array_append (out, start, item.at - start);
    }
  }
  g_byte_array_append (out, start, item.end - start);
}
