#include "convert/lip-sync.h"

#include "common/report.h"
#include "sync/lip-sync.h"
#include "take/reader.h"

static guint
player_of (const CliStream *stream)
{
  if (stream->stored == NULL || stream->stored->setups->len == 0)
    return 0;
  return ((const PlugPlmSetup *) g_ptr_array_index (stream->stored->setups, 0))->player_id;
}

/* The same player's, or else the first. */
static CliStream *
find_voice (const CliStream *face, const GPtrArray *voices)
{
  for (guint i = 0; i < voices->len; i++) {
    CliStream *voice = g_ptr_array_index (voices, i);

    if (player_of (voice) == player_of (face))
      return voice;
  }
  return g_ptr_array_index (voices, 0);
}

static gboolean
add_stream (PlugLipSync *sync, const CliStream *stream, GError **error)
{
  CliStream unedited = cli_stream_unedited (stream);
  g_autoptr (CliReader) reader = cli_reader_new (&unedited, CLI_READ_QUIET | CLI_READ_MONO, error);
  g_autoptr (CliItem) item = NULL;

  while (reader != NULL && cli_reader_next (reader, &item, error)) {
    if (item == NULL)
      return TRUE;
    if (item->header != NULL)
      plug_lip_sync_add_frame (sync, item->header, item->time, item->data);
    else
      plug_lip_sync_add_audio (
          sync, item->time, item->data, item->size / sizeof (float), item->audio.rate);
  }
  return FALSE;
}

static gboolean
shift_face (CliStream *face, const CliStream *voice, GError **error)
{
  g_autoptr (PlugLipSync) sync = plug_lip_sync_new ();
  g_autoptr (GError) doubt = NULL;
  PlugLipSyncResult result;

  if (!add_stream (sync, voice, error) || !add_stream (sync, face, error))
    return FALSE;
  if (plug_lip_sync_estimate (sync, &result, &doubt)) {
    face->edit.shift = result.offset;
    cli_note ("%s: offset %+.3f s against %s, confidence %.2f", face->name,
        (double) result.offset / GST_SECOND, voice->name, result.confidence);
  } else {
    face->edit.shift = 0;
    cli_warn (
        "%s is not shifted: %s (confidence %.2f)", face->name, doubt->message, result.confidence);
  }
  return TRUE;
}

gboolean
cli_shift_to_speech (const GPtrArray *moved, const GPtrArray *streams, GError **error)
{
  g_autoptr (GPtrArray) voices = cli_streams_of_kind (streams, PLUG_PLM_AUDIO);
  const CliStream *face = NULL;
  guint n_faces = 0;

  for (guint i = 0; i < moved->len && voices->len > 0; i++) {
    CliStream *stream = g_ptr_array_index (moved, i);

    if (!cli_stream_peek_header (stream, error))
      return FALSE;
    if (!plug_lip_sync_has_mouth (stream->header))
      continue;
    if (!shift_face (stream, find_voice (stream, voices), error))
      return FALSE;
    face = stream;
    n_faces++;
  }
  if (n_faces == 0)
    cli_warn ("the take is not shifted: --offset auto needs %s",
        voices->len == 0 ? "audio" : "a mouth shape, such as JawOpen");
  for (guint i = 0; i < moved->len && n_faces == 1; i++)
    ((CliStream *) g_ptr_array_index (moved, i))->edit.shift = face->edit.shift;
  return TRUE;
}
