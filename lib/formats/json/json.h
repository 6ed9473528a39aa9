/* Plug JSON, which docs/json.md defines. Both sides hold the whole document in memory. */
#pragma once

#include "formats/rate.h"
#include "formats/reader.h"
#include "formats/writer.h"

/* Frames a second, where a file does not say. */
#define PLUG_JSON_BARE_RATE 30

typedef enum {
  PLUG_JSON_FRAMES,
  PLUG_JSON_CURVES,
} PlugJsonForm;

typedef struct {
  PlugJsonForm form;
  PlugBound bound; /* for curves */
  gboolean bare;   /* resample as needed, and never write a header */
} PlugJsonOptions;

/* Reads either form. @rate is for a file that states none. */
PlugReader *plug_json_reader_new (PlugRate rate);

/* Whether @text is valid JSON that is clearly not Plug's. */
gboolean plug_json_is_foreign (const char *text);

/* @options is a PlugJsonOptions. */
PlugWriter *plug_json_writer_new (gconstpointer options);
