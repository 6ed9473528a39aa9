/* A face that talks, blinks, smiles and looks about. */
#include "rig/face.h"
#include "rig/patterns/parts.h"

#define SYLLABLE_HERTZ 2.6
#define BLINK_INTERVAL 3.1 /* seconds */
#define BLINK_LENGTH 0.3
#define EYE_RANGE 0.6 /* radians at a weight of 1 */

void
plug_talk_describe (PlugHeader *header)
{
  for (guint i = 0; i < PLUG_FACE_N_VALUES; i++)
    plug_header_add_value (header, plug_face_names[i], PLUG_KIND_SCALAR, PLUG_NONE, 0);
}

static double
blink_at (double seconds)
{
  double uneven = seconds + 0.8 * plug_wander (seconds, 0.05, 1);
  double progress = fmod (uneven + BLINK_INTERVAL / 2, BLINK_INTERVAL) / BLINK_LENGTH;

  return progress < 1 ? pow (sin (G_PI * progress), 2) : 0;
}

void
plug_talk_fill (double seconds, float *frame)
{
  double speaking = plug_smooth_step (0.8 + 1.5 * plug_wander (seconds, 0.2, 0.3));
  double jaw = speaking * (0.32 + 0.32 * plug_wander (seconds, SYLLABLE_HERTZ, 4));
  double rounding = speaking * plug_smooth_step (plug_wander (seconds, 0.9, 2));
  double mood = plug_wander (seconds, 0.07, 0.6);
  double surprise = plug_wander (seconds, 0.17, 5);
  double look_right = 0.6 * tanh (3 * plug_wander (seconds, 0.19, 3));
  double look_down = 0.3 * tanh (3 * plug_wander (seconds, 0.13, 2));

  /* Each drives the values whose names have its prefix. Negative weights become 0. */
  const struct {
    const char *prefix;
    double value;
  } drives[] = {
    { "EyeBlink", blink_at (seconds) },
    { "EyeLookDown", look_down },
    { "EyeLookUp", -look_down },
    { "EyeLookInLeft", look_right },
    { "EyeLookOutRight", look_right },
    { "EyeLookOutLeft", -look_right },
    { "EyeLookInRight", -look_right },
    { "EyeSquint", 0.3 * mood },
    { "EyeWide", 0.5 * surprise },
    { "JawOpen", jaw },
    { "MouthFunnel", 0.4 * rounding },
    { "MouthPucker", 0.6 * rounding },
    { "MouthSmile", 0.8 * mood },
    { "MouthFrown", -0.4 * mood },
    { "MouthLowerDown", 0.6 * jaw },
    { "MouthUpperUp", 0.3 * jaw },
    { "BrowDown", -0.5 * surprise },
    { "BrowInnerUp", 0.8 * surprise },
    { "BrowOuterUp", 0.6 * surprise },
    { "CheekSquint", 0.4 * mood },
    { "HeadYaw", 0.25 * plug_wander (seconds, 0.11, 3) },
    { "HeadPitch", 0.12 * plug_wander (seconds, 0.23, 1) },
    { "HeadRoll", 0.08 * plug_wander (seconds, 0.09, 6) },
    { "LeftEyeYaw", EYE_RANGE * look_right },
    { "RightEyeYaw", EYE_RANGE * look_right },
    { "LeftEyePitch", EYE_RANGE * look_down },
    { "RightEyePitch", EYE_RANGE * look_down },
  };

  for (guint i = 0; i < PLUG_FACE_N_VALUES; i++) {
    const char *name = plug_face_names[i];
    guint drive = 0;

    while (drive < G_N_ELEMENTS (drives) && !g_str_has_prefix (name, drives[drive].prefix))
      drive++;

    /* As in a real take, the others are never quite still. */
    double value = drive < G_N_ELEMENTS (drives)
        ? drives[drive].value
        : 0.03 + 0.03 * plug_wander (seconds, 0.2 + 0.01 * i, i);

    frame[i] = (float) (i < PLUG_FACE_N_WEIGHTS ? MAX (value, 0) : value);
  }
}
