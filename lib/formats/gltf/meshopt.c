#include "formats/gltf/meshopt.h"

#include "formats/gltf/meshopt-config.h"
#include "formats/gltf/uri.h"

const PlugJsonValue *
plug_meshopt_find (const PlugJsonValue *view)
{
  static const char *const names[] = { PLUG_MESHOPT_NAMES };
  const PlugJsonValue *extension = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (names) && extension == NULL; i++)
    extension = plug_gltf_find_extension (view, names[i]);
  return extension;
}

#ifdef HAVE_MESHOPTIMIZER

#include <meshoptimizer.h>

/* No version of the format packs more bytes than this into one. */
#define MAX_RATIO 1024

/* What the library returns for data of a later version than it knows. */
#define UNKNOWN_VERSION (-1)

typedef struct {
  const char *mode;
  const char *filter;
  /* The library asserts that the stride is a multiple of the least, and within the greatest. */
  guint min_stride, max_stride;
  int (*decode) (void *out, size_t count, size_t stride, const unsigned char *data, size_t size);
  void (*unfilter) (void *data, size_t count, size_t stride);
} Method;

/* The others are for triangles and colours, which Plug never reads. */
static const Method methods[] = {
  { "ATTRIBUTES", "NONE", 4, 256, meshopt_decodeVertexBuffer, NULL },
  { "ATTRIBUTES", "OCTAHEDRAL", 4, 8, meshopt_decodeVertexBuffer, meshopt_decodeFilterOct },
  { "ATTRIBUTES", "QUATERNION", 8, 8, meshopt_decodeVertexBuffer, meshopt_decodeFilterQuat },
  { "ATTRIBUTES", "EXPONENTIAL", 4, 256, meshopt_decodeVertexBuffer, meshopt_decodeFilterExp },
  { "INDICES", "NONE", 2, 4, meshopt_decodeIndexSequence, NULL },
};

static const Method *
find_method (const PlugJsonValue *extension, guint stride)
{
  const char *mode = plug_gltf_find_string (extension, "mode");
  const char *filter = plug_gltf_find_string (extension, "filter");

  for (const Method *method = methods; method < methods + G_N_ELEMENTS (methods); method++) {
    if (g_strcmp0 (mode, method->mode) == 0 &&
        g_str_equal (filter != NULL ? filter : "NONE", method->filter) && stride > 0 &&
        stride % method->min_stride == 0 && stride <= method->max_stride)
      return method;
  }
  return NULL;
}

static gboolean
decode (PlugGltfAsset *asset, const PlugJsonValue *extension, GBytes *packed, GBytes **result,
    GError **error)
{
  gsize packed_size;
  const guint8 *packed_data = g_bytes_get_data (packed, &packed_size);
  guint count, stride;

  if (!plug_gltf_get_size (asset, extension, "count", &count, error) ||
      !plug_gltf_get_size (asset, extension, "byteStride", &stride, error))
    return FALSE;

  const Method *method = find_method (extension, stride);
  guint64 size = (guint64) count * stride;

  if (method == NULL)
    return plug_gltf_fail (
        asset, extension, error, "its mode, filter and byteStride are not those of keys");
  if (size == 0 || size / MAX_RATIO >= packed_size)
    return plug_gltf_fail (asset, extension, error, "its count does not fit its byteLength");
  if (!plug_gltf_check_size (asset->loaded_size + size, error))
    return FALSE;
  asset->loaded_size += size;

  g_autofree guint8 *data = g_malloc (size);
  int status = method->decode (data, count, stride, packed_data, packed_size);

  if (status == UNKNOWN_VERSION) {
    plug_gltf_set_error (asset, extension, error, PLUG_ERROR_UNSUPPORTED,
        "its data is damaged, or too new for the installed meshoptimizer; export the file without "
        "compression, or pack it with gltfpack -c or -cc alone");
    return FALSE;
  }
  if (status != 0)
    return plug_gltf_fail (asset, extension, error, "its data is damaged");
  if (method->unfilter != NULL)
    method->unfilter (data, count, stride);
  *result = g_bytes_new_take (g_steal_pointer (&data), size);
  return TRUE;
}

GBytes *
plug_meshopt_decode (
    PlugGltfAsset *asset, const PlugJsonValue *extension, GBytes *packed, GError **error)
{
  GBytes *bytes = NULL;

  return decode (asset, extension, packed, &bytes, error) ? bytes : NULL;
}

#else

GBytes *
plug_meshopt_decode (
    PlugGltfAsset *asset, const PlugJsonValue *extension, GBytes *packed, GError **error)
{
  plug_gltf_set_error (asset, extension, error, PLUG_ERROR_UNSUPPORTED,
      "Plug was built without meshoptimizer, which decodes this; install libmeshoptimizer-dev and "
      "build Plug again, or export the file without compression");
  return NULL;
}

#endif
