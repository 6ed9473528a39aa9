#include "files.h"

#include <string.h>

#define PIECE_SIZE 7

static Outcome *
outcome_new (void)
{
  Outcome *outcome = g_new0 (Outcome, 1);

  outcome->text = g_string_new (NULL);
  outcome->warnings = g_string_new (NULL);
  outcome->notes = g_string_new (NULL);
  return outcome;
}

void
outcome_free (Outcome *outcome)
{
  g_clear_pointer (&outcome->header, plug_header_unref);
  g_clear_pointer (&outcome->clip, plug_clip_free);
  g_clear_error (&outcome->error);
  g_string_free (outcome->text, TRUE);
  g_string_free (outcome->warnings, TRUE);
  g_string_free (outcome->notes, TRUE);
  g_free (outcome);
}

static void
on_header (gpointer user_data, guint number, PlugHeader *header)
{
  Outcome *outcome = user_data;

  ck_assert_ptr_null (outcome->header);
  outcome->header = plug_header_ref (header);
  outcome->clip = plug_clip_new (header->n_values);
}

static void
on_frame (gpointer user_data, guint number, guint64 time, guint64 duration, const float *values)
{
  Outcome *outcome = user_data;

  if (values != NULL)
    plug_clip_add_frame (outcome->clip, time, duration, values);
  else
    plug_clip_add_gap (outcome->clip, time, duration);
}

static void
on_warning (gpointer user_data, const char *message)
{
  g_string_append_printf (((Outcome *) user_data)->warnings, "%s\n", message);
}

static void
on_note (gpointer user_data, const char *message)
{
  g_string_append_printf (((Outcome *) user_data)->notes, "%s\n", message);
}

Outcome *
read_bytes (PlugReader *reader, const void *data, gsize size)
{
  static const PlugReaderOutput output = { on_header, on_frame, on_warning, on_note };
  Outcome *outcome = outcome_new ();

  plug_reader_start (reader, "take", &output, outcome);
  for (gsize at = 0; at < size && outcome->error == NULL; at += PIECE_SIZE)
    plug_reader_push (
        reader, (const char *) data + at, MIN (PIECE_SIZE, size - at), &outcome->error);
  if (outcome->error == NULL)
    plug_reader_finish (reader, &outcome->error);
  plug_reader_free (reader);
  return outcome;
}

Outcome *
read_text (PlugReader *reader, const char *text)
{
  return read_bytes (reader, text, strlen (text));
}

Outcome *
begin_writing (PlugWriter *writer)
{
  Outcome *outcome = outcome_new ();

  plug_writer_start (writer, on_warning, outcome);
  return outcome;
}

void
end_writing (PlugWriter *writer, Outcome *outcome)
{
  if (outcome->error == NULL && plug_writer_finish (writer, &outcome->error)) {
    g_autoptr (GBytes) preamble = plug_writer_dup_preamble (writer, FALSE);

    if (preamble != NULL)
      g_string_append_len (
          outcome->text, g_bytes_get_data (preamble, NULL), (gssize) g_bytes_get_size (preamble));
    g_string_append (outcome->text, writer->out->str);
  }
  plug_writer_free (writer);
}

Outcome *
write_clip (PlugWriter *writer, PlugHeader *header, const PlugClip *clip)
{
  Outcome *outcome = begin_writing (writer);
  PlugClipEntry entry = PLUG_CLIP_ENTRY_INIT;

  plug_writer_set_header (writer, header, &outcome->error);
  while (outcome->error == NULL && plug_clip_next (clip, &entry))
    plug_writer_add_frame (writer, entry.time, entry.duration, entry.values, &outcome->error);
  end_writing (writer, outcome);
  return outcome;
}

char *
edited (const char *text, const char *from, const char *to)
{
  GString *copy = g_string_new (text);

  ck_assert_msg (g_string_replace (copy, from, to, 1) == 1, "there is no \"%s\"", from);
  return g_string_free (copy, FALSE);
}

void
assert_has (const char *text, const char *words)
{
  ck_assert_msg (strstr (text, words) != NULL, "\"%.1000s\" lacks \"%s\"", text, words);
}

void
assert_outcome (const Outcome *outcome, const char *words)
{
  ck_assert_msg (outcome->error == NULL, "%s", outcome->error->message);
  if (words != NULL)
    assert_has (outcome->warnings->str, words);
  else
    ck_assert_str_eq (outcome->warnings->str, "");
}

void
assert_same_stream (const Outcome *a, const Outcome *b)
{
  ck_assert_msg (a->error == NULL, "%s", a->error->message);
  ck_assert (plug_header_equal (a->header, b->header));
  ck_assert_uint_eq (a->clip->n_frames, b->clip->n_frames);
  ck_assert_uint_eq (a->clip->n_gaps, b->clip->n_gaps);
  ck_assert_mem_eq (a->clip->times, b->clip->times, a->clip->n_frames * sizeof (guint64));
  ck_assert_mem_eq (a->clip->values, b->clip->values,
      (gsize) a->clip->n_frames * a->clip->n_values * sizeof (float));
}

void
remove_metadata (Outcome *outcome, const char *key)
{
  PlugHeader *plain = plug_header_copy (outcome->header);

  plug_header_set_metadata (plain, key, NULL);
  ck_assert (plug_header_seal (plain, NULL));
  plug_header_unref (outcome->header);
  outcome->header = plain;
}
