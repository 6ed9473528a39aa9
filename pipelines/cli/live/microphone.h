/* The source of a recording's audio.
 *
 * A source can block for ever, in a read or in a change of state. So it has a pipeline and a thread
 * of its own, and the recording never waits for either.
 */
#pragma once

#include <gst/gst.h>

typedef struct _CliMicrophone CliMicrophone;

typedef enum {
  CLI_MICROPHONE_STARTING,
  CLI_MICROPHONE_RUNNING,
  CLI_MICROPHONE_STALLED, /* it may yet come back */
  CLI_MICROPHONE_ENDED,
  CLI_MICROPHONE_FAILED,
} CliMicrophoneState;

/* @description is in the syntax of gst-launch-1.0, or NULL for the default microphone. A source
 * that has neither opened nor failed within a second is left to go on trying. */
CliMicrophone *cli_microphone_open (const char *description, GError **error);

/* A source that does not stop at once is left to the end of the process. */
void cli_microphone_free (CliMicrophone *microphone);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CliMicrophone, cli_microphone_free)

/* Gives PCM in real time. It belongs to no element. */
GstPad *cli_microphone_get_pad (CliMicrophone *microphone);

/* Stamps the audio by the system clock, from @base_time on. */
void cli_microphone_start (CliMicrophone *microphone, GstClockTime base_time);

/* Call this a few times a second. It warns when the audio fails, ends, stalls or does not start. */
void cli_microphone_check (CliMicrophone *microphone, GstClockTime now);

/* Ends the pad's stream. FALSE if a buffer is on its way downstream: call it again later. */
gboolean cli_microphone_close (CliMicrophone *microphone);

CliMicrophoneState cli_microphone_get_state (const CliMicrophone *microphone);

/* The running time at which the audio so far ends, or GST_CLOCK_TIME_NONE if there is none. */
GstClockTime cli_microphone_get_position (const CliMicrophone *microphone);

/* The latest peak, in dB below full scale; -INFINITY for silence. */
double cli_microphone_get_peak (const CliMicrophone *microphone);
