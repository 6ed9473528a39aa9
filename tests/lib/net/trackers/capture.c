#include "capture.h"

static void
keep_reading (const PlugReading *reading, gpointer data)
{
  Capture *capture = data;
  PlugReading copy = *reading;

  plug_header_ref (copy.header);
  copy.values = g_memdup2 (copy.values, copy.header->n_values * sizeof (float));
  g_array_append_val (capture->readings, copy);
}

static void
clear_reading (gpointer data)
{
  PlugReading *reading = data;

  plug_header_unref (reading->header);
  g_free ((gpointer) reading->values);
}

static void
keep_datagram (const guint8 *bytes, gsize size, gpointer data)
{
  Capture *capture = data;

  g_ptr_array_add (capture->datagrams, g_bytes_new (bytes, size));
}

static void
keep_warning (gpointer data, const char *text, gboolean is_warning)
{
  Capture *capture = data;

  if (is_warning) {
    g_free (capture->warning);
    capture->warning = g_strdup (text);
  }
}

Capture *
capture_new (const PlugProtocol *protocol)
{
  Capture *capture = g_new0 (Capture, 1);

  capture->protocol = protocol;
  capture->options.report = keep_warning;
  capture->reader = protocol->reader_new (&capture->options, keep_reading, capture);
  capture->writer = protocol->writer_new (&capture->options, keep_datagram, capture);
  capture->readings = g_array_new (FALSE, FALSE, sizeof (PlugReading));
  capture->datagrams = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  g_array_set_clear_func (capture->readings, clear_reading);
  return capture;
}

void
capture_free (Capture *capture)
{
  capture->protocol->reader_free (capture->reader);
  capture->protocol->writer_free (capture->writer);
  g_array_unref (capture->readings);
  g_ptr_array_unref (capture->datagrams);
  g_free (capture->warning);
  g_free (capture);
}

void
capture_wait (Capture *capture, guint64 now)
{
  const PlugProtocol *protocol = capture->protocol;

  while (protocol->get_deadline != NULL && protocol->get_deadline (capture->reader) <= now)
    protocol->time_out (capture->reader);
}

gboolean
capture_receive (Capture *capture, const void *data, gsize size, guint64 arrival)
{
  /* A copy of the exact size lets a sanitizer see a read past the end. */
  g_autofree guint8 *copy = g_memdup2 (data, size);
  PlugIdentity identity = { 0 };

  capture_wait (capture, arrival);
  return capture->protocol->recognise (&capture->options, copy, size, &identity) &&
      capture->protocol->read (capture->reader, copy, size, arrival);
}

void
capture_loop_back (Capture *capture)
{
  for (guint i = 0; i < capture->datagrams->len; i++) {
    gsize size;
    const void *data = g_bytes_get_data (capture->datagrams->pdata[i], &size);

    ck_assert (capture_receive (capture, data, size, i * MILLISECOND));
  }
  capture_wait (capture, PLUG_NO_TIME - 1);
}

const PlugReading *
capture_get (const Capture *capture, guint index)
{
  ck_assert_uint_lt (index, capture->readings->len);
  return &g_array_index (capture->readings, PlugReading, index);
}

const float *
find_values (const PlugReading *reading, const char *name)
{
  for (guint i = 0; i < reading->header->n_properties; i++) {
    g_autofree char *candidate = plug_header_dup_property_name (reading->header, (int) i);

    if (g_str_equal (candidate, name))
      return reading->values + reading->header->properties[i].offset;
  }
  return NULL;
}

void
capture_receive_damaged (Capture *capture, const GByteArray *datagram)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (datagram->len);
  guint n_refused = 0;

  for (guint i = 0; i < datagram->len + 2000; i++) {
    g_autofree guint8 *copy = g_memdup2 (datagram->data, datagram->len);

    for (guint j = 0; j < i % 4; j++)
      copy[g_rand_int (random) % datagram->len] = (guint8) g_rand_int (random);
    n_refused += !capture_receive (capture, copy, MIN (i, datagram->len), i * MILLISECOND);
  }
  ck_assert_uint_gt (n_refused, datagram->len / 2);
  ck_assert_uint_gt (capture->readings->len, 500);
  for (guint i = 0; i < capture->readings->len; i++)
    ck_assert_ptr_nonnull (capture_get (capture, i)->header->bytes);
}
