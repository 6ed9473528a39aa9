/* Sources of binary formats. */
#include "../suite.h"
#include "formats/open.h"

/* A format in which each byte is a frame of one value, and lasts a second. */
typedef struct {
  PlugReader parent;
  guint64 n_frames;
} ByteReader;

static gboolean
read_bytes (PlugReader *reader, const guint8 *data, gsize size, GError **error)
{
  ByteReader *self = (ByteReader *) reader;

  if (self->n_frames == 0) {
    g_autoptr (PlugHeader) header = plug_header_new (reader->name);

    plug_header_add_value (header, "byte", PLUG_KIND_SCALAR, PLUG_NONE, 0);
    plug_reader_emit_header (reader, sealed (header));
  }
  for (gsize i = 0; i < size; i++)
    plug_reader_emit_frame (
        reader, self->n_frames++ * PLUG_SECOND, PLUG_SECOND, &(float){ data[i] });
  return TRUE;
}

static gboolean
finish (PlugReader *reader, GError **error)
{
  return TRUE;
}

static void
clear (PlugReader *reader)
{
}

static PlugReader *
new_reader (gconstpointer options)
{
  static const PlugReaderClass klass = { sizeof (ByteReader), NULL, finish, clear };
  PlugReader *reader = plug_reader_new (&klass);

  reader->read_bytes = read_bytes;
  return reader;
}

static PlugSource *
open_bytes (const PlugFormat *format, const void *data, gsize size)
{
  g_autoptr (GBytes) bytes = g_bytes_new (data, size);
  PlugPlmInput input;

  plug_plm_input_init_bytes (&input, bytes);
  return plug_source_open (format, &input, "test", NULL, NULL);
}

START_TEST (a_binary_format_sees_every_byte)
{
  static const PlugFormat format = { .name = "bytes", .new_reader = new_reader };
  static const guint8 file[] = { 0xff, 0xfe, 0, '\r', '\n' };
  g_autoptr (PlugSource) source = open_bytes (&format, file, sizeof file);
  g_autoptr (PlugSourceReader) reader = plug_source_reader_new (source, 0);

  for (guint i = 0; i < sizeof file; i++) {
    g_autoptr (PlugPacket) packet = plug_source_reader_next (reader, NULL);

    ck_assert_uint_eq (packet->time, i * PLUG_SECOND);
    ck_assert_float_eq (*(const float *) g_bytes_get_data (packet->data, NULL), file[i]);
  }
  ck_assert_ptr_null (plug_source_reader_next (reader, NULL));
}
END_TEST

START_TEST (a_wav_file_gives_its_samples)
{
  /* 8000 Hz, mono, 16 bits, and two samples. */
  static const char file[] = "RIFF\x28\0\0\0WAVEfmt \x10\0\0\0\1\0\1\0\x40\x1f\0\0"
                             "\x80\x3e\0\0\2\0\x10\0data\4\0\0\0wxyz";
  g_autoptr (PlugSource) source = open_bytes (plug_format_find ("wav"), file, sizeof file - 1);
  g_autoptr (PlugSourceReader) reader = plug_source_reader_new (source, 0);
  g_autoptr (PlugPacket) packet = plug_source_reader_next (reader, NULL);

  ck_assert_str_eq (packet->setup->sample_format, "S16LE");
  ck_assert_uint_eq (packet->duration, 250000);
  ck_assert_uint_eq (g_bytes_get_size (packet->data), 4);
  ck_assert_mem_eq (g_bytes_get_data (packet->data, NULL), "wxyz", 4);
  ck_assert_ptr_null (plug_source_reader_next (reader, NULL));
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_binary_format_sees_every_byte);
  tcase_add_test (tests, a_wav_file_gives_its_samples);
}
