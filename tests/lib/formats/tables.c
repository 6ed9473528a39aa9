#include "plume/tables.h"

#include "files.h"
#include "formats/csv/plume-table.h"
#include "plm/sample.h"

/* Payloads are spelled out in protobuf's bytes. */
#define SAMPLE(time, type, bytes) \
  { \
    time, "type.googleapis.com/plume.sample." type, bytes, sizeof bytes - 1 \
  }
#define HALF "\0\0\0\x3f"
#define ONE "\0\0\x80\x3f"
#define POINT_THREE "\x34\x33\x33\x33\x33\x33\xd3\x3f"
#define MINUS_ONE "\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"
#define EEG_XML \
  "<?xml version=\"1.0\"?><info><name>EEG</name><desc><name>x</name><channels><channel/>" \
  "<channel><label>C&amp;z</label></channel></channels></desc></info>"

static const struct {
  guint64 time;
  const char *url;
  const char *payload;
  gsize size;
} samples[] = {
  SAMPLE (PLUG_NO_TIME, "common.Marker",
      "\x0a\x05"
      "=a,\"b"),
  SAMPLE (1500 * MS, "common.Marker",
      "\x0a\x02"
      "-5"),
  SAMPLE (1600 * MS, "common.Marker",
      "\x0a\x09"
      "cut"),
  SAMPLE (1, "unity.InputAction", "\x0a\x01p\x12\x01x\x12\x01y\x18\x02\x42\x05\x15" HALF),
  SAMPLE (2, "unity.InputAction", "\x0a\x01q\x18\x01\x5a\x0c\x08\x01\x15" ONE "\x1d" HALF),
  SAMPLE (3, "unity.InputAction", "\x0a\x01r\x39" POINT_THREE),
  SAMPLE (4, "unity.xritk.InputAction", "\x0a\x03\x0a\x01g\x12\x01s\x30" MINUS_ONE),
  SAMPLE (5, "unity.InputAction", "\x0a\x01t"),
  SAMPLE (0, "lsl.StreamOpen",
      "\x0a\x01"
      "1"
      "\x12\x95\x01" EEG_XML),
  SAMPLE (0, "lsl.StreamOpen",
      "\x0a\x01"
      "2"
      "\x12\x95\x01" EEG_XML),
  SAMPLE (6, "lsl.StreamSample",
      "\x0a\x01"
      "1"
      "\x1a\x12\x0a\x10" POINT_THREE POINT_THREE),
  SAMPLE (7, "lsl.StreamSample",
      "\x0a\x01"
      "2"
      "\x22\x08\x0a\x03x\ny\x0a\x01z"),
  SAMPLE (0, "lsl.StreamClose",
      "\x0a\x01"
      "1"),
  SAMPLE (0, "lsl.StreamOpen",
      "\x0a\x01"
      "3"
      "\x12\x95\x01" EEG_XML),
  SAMPLE (8, "lsl.StreamSample",
      "\x0a\x01"
      "3"
      "\x12\x05\x0d" HALF),
  SAMPLE (9, "lsl.StreamSample",
      "\x0a\x05\x08\x01\x2a\x01"
      "7"
      "\x42\x0c\x0a\x0a" MINUS_ONE),
  SAMPLE (9, "unknown.Type",
      "\x0a\x01"
      "1"),
};

G_STATIC_ASSERT (sizeof EEG_XML - 1 == 0x95);

static GBytes *
pack (guint index)
{
  return plug_plm_sample_new (
      samples[index].time, samples[index].url, samples[index].payload, samples[index].size);
}

static Outcome *
write_table (const char *name)
{
  PlugWriter *writer = plug_table_writer_new (name);
  Outcome *outcome = begin_writing (writer);

  for (guint i = 0; i < G_N_ELEMENTS (samples); i++) {
    g_autoptr (GBytes) sample = pack (i);

    ck_assert (writer->klass->write_sample (
        writer, samples[i].time, g_bytes_get_data (sample, NULL), g_bytes_get_size (sample), NULL));
  }
  end_writing (writer, outcome);
  return outcome;
}

static const struct {
  const char *name;
  guint n_rows;
  const char *text;
  const char *warning;
} tables[] = {
  { "markers", 3, "time,label\n,\"'=a,\"\"b\"\n1.5,-5\n", "malformed (1)" },
  { "inputs", 5,
      "time,name,type,value,x,y,z,w,pressed,threshold,binding_paths\n"
      "0.000000001,p,passthrough,,0,0.5,,,,,\"x;y\"\n"
      "0.000000002,q,button,1,,,,,1,0.5,\n"
      "0.000000003,r,value,0.30000000000000004,,,,,,,\n"
      "0.000000004,s,value,-1,,,,,,,\n"
      "0.000000005,t,value,,,,,,,,\n",
      NULL },
  { "lsl:EEG", 2,
      "time,channel1,C&z\n0.000000006,0.30000000000000004,0.30000000000000004\n0.000000008,0.5,\n",
      NULL },
  { "lsl:EEG#2", 1, "time,channel1,C&z\n0.000000007,\"x\ny\",z\n", NULL },
  { "lsl:7", 1, "time,channel1\n0.000000009,-1\n", NULL },
};

START_TEST (each_table_has_its_own_samples)
{
  g_autoptr (Outcome) out = write_table (tables[_i].name);

  assert_outcome (out, tables[_i].warning);
  ck_assert_str_eq (out->text->str, tables[_i].text);
}
END_TEST

START_TEST (the_list_counts_every_table)
{
  g_autoptr (PlugTableList) list = plug_table_list_new ();
  guint n_declarations = 0;

  for (guint i = 0; i < G_N_ELEMENTS (samples); i++) {
    g_autoptr (GBytes) sample = pack (i);
    gsize size;
    const void *data = g_bytes_get_data (sample, &size);

    plug_table_list_add (list, data, size);
    n_declarations += plug_table_sample_declares (data, size);
  }
  ck_assert_uint_eq (n_declarations, 4);
  ck_assert_uint_eq (list->tables->len, G_N_ELEMENTS (tables));
  for (guint i = 0; i < G_N_ELEMENTS (tables); i++)
    ck_assert_uint_eq (plug_table_list_find (list, tables[i].name)->n_rows, tables[i].n_rows);
  ck_assert_uint_eq (plug_table_list_find (list, "markers")->start, 1500 * MS);
  ck_assert_uint_eq (plug_table_list_find (list, "markers")->end, 1600 * MS);
}
END_TEST

START_TEST (an_unknown_name_gets_the_list)
{
  g_autoptr (Outcome) out = write_table ("lsl:ECG");

  assert_error (out->error, PLUG_ERROR_NOT_FOUND, "\"inputs\", \"lsl:EEG\"");
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, each_table_has_its_own_samples, 0, G_N_ELEMENTS (tables));
  tcase_add_test (tests, the_list_counts_every_table);
  tcase_add_test (tests, an_unknown_name_gets_the_list);
}
