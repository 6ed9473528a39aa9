/* Finding the chunks of a WAV file, whose stated sizes cannot be trusted. */
#pragma once

#include "formats/audio/peek.h"
#include "formats/wav/wav.h"

#define PLUG_WAV_CHUNK_HEADER_SIZE 8
/* In a bext chunk. */
#define PLUG_BEXT_REFERENCE_OFFSET 338
#define PLUG_BEXT_SIZE 602

/* Every chunk, in order, with the true size of `data`. If the stated one was wrong, this sets
 * the fault of @wav. Bytes at the end that are no chunk are listed with an empty id. */
GArray *plug_wav_list_chunks (const PlugPlmInput *input, PlugWav *wav);
