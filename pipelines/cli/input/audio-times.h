/* Giving the packets of a damaged FLAC or Ogg file the times that the file states. flacparse and
 * oggdemux count on from the packet before a hole, so what follows the hole would come early. */
#pragma once

#include "formats/audio/damage.h"

#include <gst/gst.h>

/* Each acts on what reaches @pad, which is a sink pad. The first is for whole FLAC frames. */
void cli_pad_restore_flac_times (GstPad *pad, const PlugAudioDamage *damage);

/* For Opus or Vorbis from oggdemux. */
void cli_pad_restore_ogg_times (GstPad *pad, const PlugAudioDamage *damage);

/* Makes timestamps count from 0, and not from the first packet that could be read. */
void cli_pad_restore_start (GstPad *pad);
