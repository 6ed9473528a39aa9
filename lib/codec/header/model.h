/* Predicts and codes the bytes of a transcript, by context mixing. It uses only whole numbers, so
 * it is the same on every machine. */
#pragma once

#include "codec/exact/rows/range-coder.h"

/* The most bytes that one model may code. */
#define PLUG_MAX_TRANSCRIPT_SIZE (32 << 10)

typedef struct _PlugTextModel PlugTextModel;

/* A model that has learnt the dictionary. Only the first call in a process does that work. */
PlugTextModel *plug_text_model_new (void);
void plug_text_model_free (PlugTextModel *model);

/* Returns the byte that was coded. A decoder ignores @byte. */
guint8 plug_text_model_code (PlugTextModel *model, PlugRangeCoder *coder, guint8 byte);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugTextModel, plug_text_model_free)
