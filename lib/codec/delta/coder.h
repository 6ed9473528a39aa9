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
} PlugPacketWriter;

/* Past the end it reads zeros. */
typedef struct {
  const guint8 *data;
  gsize n_left;
  guint64 code;
  guint64 range;
  gboolean failed;
} PlugPacketReader;

PlugPacketWriter plug_packet_writer (void);
void plug_packet_put_digit (PlugPacketWriter *writer, guint64 digit, guint64 base);
void plug_packet_put_flag (PlugPacketWriter *writer, PlugChance *chance, gboolean flag);
void plug_packet_put_golomb (PlugPacketWriter *writer, guint32 value, guint order);
GBytes *plug_packet_finish (PlugPacketWriter *writer);

PlugPacketReader plug_packet_reader (const guint8 *data, gsize size);
guint64 plug_packet_get_digit (PlugPacketReader *reader, guint64 base);
gboolean plug_packet_get_flag (PlugPacketReader *reader, PlugChance *chance);
guint32 plug_packet_get_golomb (PlugPacketReader *reader, guint order);
