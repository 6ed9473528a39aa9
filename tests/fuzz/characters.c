/* A character's file. Whatever loads gets an animation, and what is written must parse. */
#include "base/containers.h"
#include "formats/gltf/gltf.h"
#include "target.h"

static void
on_warning (gpointer user_data, const char *message)
{
  REQUIRE (g_utf8_validate (message, -1, NULL));
}

/* It moves the hips and every weight that the character has. */
static PlugGltfStream *
perform (const PlugCharacter *character)
{
  g_autoptr (PlugHeader) header = plug_header_copy (character->skeleton);

  plug_header_add_motion (header, character->map.nodes[PLUG_BONE_HIPS], PLUG_KIND_TRANSLATION);
  PLUG_FOR_POINTERS (const char, name, character->face->shapes)
    plug_header_add_value (header, name, PLUG_KIND_SCALAR, PLUG_NONE, 0);
  PLUG_FOR_POINTERS (const char, name, character->face->expressions)
    plug_header_add_value (header, name, PLUG_KIND_SCALAR, PLUG_NONE, 0);
  if (!plug_header_seal (header, NULL))
    return NULL;

  PlugGltfStream *stream = plug_gltf_stream_new ();
  g_autofree float *frame = g_new (float, header->n_values);

  REQUIRE (plug_gltf_stream_set_header (stream, header, NULL));
  for (guint i = 0; i < 4; i++) {
    for (guint value = 0; value < header->n_values; value++)
      frame[value] = sinf ((float) (i + value));
    plug_gltf_stream_add_frame (stream, i * PLUG_SECOND / 10, frame);
  }
  return stream;
}

static gboolean
run_character (const guint8 *data, gsize size)
{
  const PlugGltfOptions options = { { 0.001, 0.001 }, size % 2 == 0, on_warning, NULL, NULL };
  g_autoptr (GBytes) bytes = g_bytes_new (data, size);
  g_autoptr (PlugCharacterFile) file = plug_character_file_new (bytes, "a", NULL, NULL, NULL);
  g_autoptr (PlugGltfStream) stream = file != NULL ? perform (file->character) : NULL;

  if (stream == NULL)
    return FALSE;

  g_autoptr (GBytes) vrma = plug_vrma_write (stream, NULL, &options, NULL);
  g_autoptr (GBytes) glb = plug_gltf_write_on_character (stream, file, &options, NULL);
  GBytes *written[] = { vrma, glb };

  for (guint i = 0; i < G_N_ELEMENTS (written); i++) {
    g_autoptr (PlugGltfAsset) again =
        written[i] != NULL ? plug_gltf_asset_new (written[i], NULL, NULL) : NULL;

    REQUIRE (written[i] == NULL ||
        (again != NULL && plug_gltf_count (again, PLUG_ASSET_ANIMATIONS) > 0));
  }
  return glb != NULL && vrma != NULL;
}

const FuzzTarget fuzz_character = { "character", run_character, NULL };
