#include "formats/gltf/accessor.h"

#include "base/limits.h"
#include "formats/gltf/view.h"

#include <math.h>
#include <plug/header.h>
#include <string.h>

typedef struct {
  guint code;
  guint size;
  gboolean is_signed;
  double full; /* what stands for 1 if it is normalised; 0 for a float */
} Component;

static const Component components[] = {
  { 5120, 1, TRUE, G_MAXINT8 },
  { 5121, 1, FALSE, G_MAXUINT8 },
  { 5122, 2, TRUE, G_MAXINT16 },
  { 5123, 2, FALSE, G_MAXUINT16 },
  { 5125, 4, FALSE, G_MAXUINT32 },
  { 5126, 4, TRUE, 0 },
};

typedef struct {
  const char *name;
  guint n_rows;
  guint n_columns;
} Shape;

static const Shape shapes[] = { { "SCALAR", 1, 1 }, { "VEC2", 2, 1 }, { "VEC3", 3, 1 },
  { "VEC4", 4, 1 }, { "MAT2", 2, 2 }, { "MAT3", 3, 3 }, { "MAT4", 4, 4 } };

/* Elements as they lie in a buffer. */
typedef struct {
  const Component *component;
  const Shape *shape;
  gboolean is_normalized;
  guint count;
  const guint8 *data;
  gsize stride;
} Elements;

static gboolean
get_component (
    const PlugGltfAsset *asset, const PlugJsonValue *object, Elements *elements, GError **error)
{
  guint code;

  if (!plug_gltf_require (asset, object, "componentType", error) ||
      !plug_gltf_get_size (asset, object, "componentType", &code, error))
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS (components); i++) {
    if (components[i].code == code) {
      elements->component = &components[i];
      return TRUE;
    }
  }
  return plug_gltf_fail (asset, object, error, "%u is not a componentType", code);
}

static gboolean
get_shape (
    const PlugGltfAsset *asset, const PlugJsonValue *accessor, Elements *elements, GError **error)
{
  for (guint i = 0; i < G_N_ELEMENTS (shapes); i++) {
    if (g_strcmp0 (plug_gltf_find_string (accessor, "type"), shapes[i].name) == 0) {
      elements->shape = &shapes[i];
      return TRUE;
    }
  }
  return plug_gltf_fail (asset, accessor, error, "its type must be SCALAR, VECn or MATn");
}

/* Each column of a matrix starts on a multiple of four bytes. */
static gsize
get_column_size (const Elements *elements)
{
  gsize size = (gsize) elements->shape->n_rows * elements->component->size;

  return elements->shape->n_columns > 1 ? (size + 3) / 4 * 4 : size;
}

/* Points @elements at the `bufferView` and `byteOffset` of @object. */
static gboolean
locate (PlugGltfAsset *asset, const PlugJsonValue *object, Elements *elements, GError **error)
{
  int view_index;
  guint offset, stride;

  if (!plug_gltf_require (asset, object, "bufferView", error) ||
      !plug_gltf_get_index (
          asset, object, "bufferView", PLUG_ASSET_BUFFER_VIEWS, &view_index, error) ||
      !plug_gltf_get_size (asset, object, "byteOffset", &offset, error))
    return FALSE;

  const PlugJsonValue *view = plug_gltf_item (asset, PLUG_ASSET_BUFFER_VIEWS, (guint) view_index);
  gsize size = get_column_size (elements) * elements->shape->n_columns;
  GBytes *bytes = plug_gltf_get_view (asset, (guint) view_index, error);

  if (bytes == NULL || !plug_gltf_get_size (asset, view, "byteStride", &stride, error))
    return FALSE;
  elements->stride = stride != 0 ? stride : size;
  if (elements->stride < size)
    return plug_gltf_fail (asset, object, error,
        "its elements of %zu bytes do not fit the stride of bufferViews[%d]", size, view_index);
  if (offset + (guint64) elements->stride * (elements->count - 1) + size > g_bytes_get_size (bytes))
    return plug_gltf_fail (
        asset, object, error, "it runs past the end of bufferViews[%d]", view_index);
  elements->data = (const guint8 *) g_bytes_get_data (bytes, NULL) + offset;
  return TRUE;
}

static double
load_component (const Component *component, const guint8 *data)
{
  guint32 bits = 0;
  float real;

  for (guint i = 0; i < component->size; i++)
    bits |= (guint32) data[i] << 8 * i;
  if (component->full == 0) {
    memcpy (&real, &bits, sizeof real);
    return real;
  }
  return component->is_signed && bits > component->full ? bits - 2 * (component->full + 1) : bits;
}

static void
load_element (const Elements *elements, guint index, float *values)
{
  const Component *component = elements->component;
  const guint8 *column = elements->data + index * elements->stride;

  for (guint i = 0; i < elements->shape->n_columns; i++, column += get_column_size (elements)) {
    for (gsize row = 0; row < elements->shape->n_rows; row++) {
      double value = load_component (component, column + row * component->size);

      *values++ = (float) (elements->is_normalized ? MAX (value / component->full, -1) : value);
    }
  }
}

static gboolean
apply_sparse (PlugGltfAsset *asset, const PlugJsonValue *sparse, Elements changes,
    PlugGltfValues *array, GError **error)
{
  const PlugJsonValue *index_source = plug_gltf_find (sparse, "indices");
  Elements indices = { .shape = &shapes[0] };

  if (!plug_gltf_require (asset, sparse, "indices", error) ||
      !plug_gltf_require (asset, sparse, "values", error) ||
      !plug_gltf_get_size (asset, sparse, "count", &changes.count, error))
    return FALSE;
  if (changes.count == 0)
    return TRUE;
  if (changes.count > array->count)
    return plug_gltf_fail (asset, sparse, error, "it has more elements than its accessor");
  indices.count = changes.count;
  if (!get_component (asset, index_source, &indices, error))
    return FALSE;
  if (indices.component->is_signed)
    return plug_gltf_fail (asset, index_source, error, "they must be unsigned integers");
  if (!locate (asset, index_source, &indices, error) ||
      !locate (asset, plug_gltf_find (sparse, "values"), &changes, error))
    return FALSE;

  for (guint i = 0; i < changes.count; i++) {
    guint index = (guint) load_component (indices.component, indices.data + i * indices.stride);

    if (index >= array->count)
      return plug_gltf_fail (
          asset, index_source, error, "%u is past the accessor's %u elements", index, array->count);
    load_element (&changes, i, array->values + (gsize) index * array->width);
  }
  return TRUE;
}

static gboolean
read_values (
    PlugGltfAsset *asset, const PlugJsonValue *accessor, PlugGltfValues *array, GError **error)
{
  const PlugJsonValue *normalized =
      plug_gltf_find_typed (accessor, "normalized", PLUG_JSON_BOOLEAN);
  const PlugJsonValue *sparse = plug_gltf_find (accessor, "sparse");
  Elements elements = { NULL };

  if (!get_component (asset, accessor, &elements, error) ||
      !get_shape (asset, accessor, &elements, error) ||
      !plug_gltf_get_size (asset, accessor, "count", &elements.count, error))
    return FALSE;
  if (elements.count == 0)
    return plug_gltf_fail (asset, accessor, error, "its count must be at least 1");
  elements.is_normalized =
      normalized != NULL && normalized->number != 0 && elements.component->full != 0;
  array->count = elements.count;
  array->width = elements.shape->n_rows * elements.shape->n_columns;
  if (array->count > PLUG_MAX_GLTF_VALUES / array->width) {
    plug_gltf_set_error (asset, accessor, error, PLUG_ERROR_LIMIT,
        "it has more values than the limit of %d million", PLUG_MAX_GLTF_VALUES / 1000000);
    return FALSE;
  }
  if (plug_gltf_find (accessor, "bufferView") != NULL &&
      !locate (asset, accessor, &elements, error))
    return FALSE;

  gsize n_values = (gsize) array->count * array->width;

  array->values = g_new0 (float, n_values);
  for (guint i = 0; elements.data != NULL && i < array->count; i++)
    load_element (&elements, i, array->values + (gsize) i * array->width);
  if (sparse != NULL && !apply_sparse (asset, sparse, elements, array, error))
    return FALSE;
  for (gsize i = 0; i < n_values; i++) {
    if (!isfinite (array->values[i]))
      return plug_gltf_fail (
          asset, accessor, error, "element %zu is not a finite number", i / array->width);
  }
  return TRUE;
}

PlugGltfValues *
plug_gltf_read_accessor (PlugGltfAsset *asset, guint index, GError **error)
{
  const PlugJsonValue *accessor = plug_gltf_item (asset, PLUG_ASSET_ACCESSORS, index);
  g_autoptr (PlugGltfValues) array = g_new0 (PlugGltfValues, 1);

  return read_values (asset, accessor, array, error) ? g_steal_pointer (&array) : NULL;
}

void
plug_gltf_values_free (PlugGltfValues *array)
{
  g_free (array->values);
  g_free (array);
}
