/* Running readers and writers on text in memory. */
#pragma once

#include "../suite.h"
#include "formats/reader.h"
#include "formats/writer.h"

#define MS G_GUINT64_CONSTANT (1000000)

/* All that came of reading or writing. */
typedef struct {
  PlugHeader *header;
  PlugClip *clip;
  GString *text;     /* that was written */
  GString *warnings; /* a line each */
  GString *notes;
  GError *error;
} Outcome;

void outcome_free (Outcome *outcome);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Outcome, outcome_free)

/* These take the reader or writer. The bytes go in a few at a time. */
Outcome *read_bytes (PlugReader *reader, const void *data, gsize size);
Outcome *read_text (PlugReader *reader, const char *text);
Outcome *write_clip (PlugWriter *writer, PlugHeader *header, const PlugClip *clip);

/* For writing step by step. */
Outcome *begin_writing (PlugWriter *writer);
void end_writing (PlugWriter *writer, Outcome *outcome);

/* @text with its first @from, which must be there, changed to @to. */
char *edited (const char *text, const char *from, const char *to);

/* Checks that there is no error, and that the warnings have @words or, for NULL, are none. */
void assert_outcome (const Outcome *outcome, const char *words);

void assert_has (const char *text, const char *words);
void assert_same_stream (const Outcome *a, const Outcome *b);

/* For the spelling of a file, which is kept but does not change its stream. */
void remove_metadata (Outcome *outcome, const char *key);
