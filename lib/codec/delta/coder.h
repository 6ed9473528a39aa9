/* A range coder for packets of a few dozen bytes. It spends no byte on starting or ending, and
 * codes a digit in any base at its exact cost. */
#pragma once

#include "base/wire.h"

/* The chance that a flag is set, in 4096ths. Coding the flag moves it towards what was seen. */
typedef guint PlugChance;

#define PLUG_CHANCE(percent) ((percent) *4096 / 100)

typedef struct {
  GByteArray *bytes;
  guint64 low;
  guint64 range;
} PlugDeltaPacketWriter;

/* Past the end it reads zeros. */
typedef struct {
  const guint8 *data;
  gsize n_left;
  guint64 code;
  guint64 range;
  gboolean failed;
} PlugDeltaPacketReader;

PlugDeltaPacketWriter plug_delta_packet_writer (void);
void plug_delta_packet_put_digit (PlugDeltaPacketWriter *writer, guint64 digit, guint64 base);
void plug_delta_packet_put_flag (PlugDeltaPacketWriter *writer, PlugChance *chance, gboolean flag);
void plug_delta_packet_put_golomb (PlugDeltaPacketWriter *writer, guint32 value, guint order);
GBytes *plug_delta_packet_finish (PlugDeltaPacketWriter *writer);

PlugDeltaPacketReader plug_delta_packet_reader (const guint8 *data, gsize size);
guint64 plug_delta_packet_get_digit (PlugDeltaPacketReader *reader, guint64 base);
gboolean plug_delta_packet_get_flag (PlugDeltaPacketReader *reader, PlugChance *chance);
guint32 plug_delta_packet_get_golomb (PlugDeltaPacketReader *reader, guint order);
