/* Angles in Q16.16 degrees, counter-clockwise from +x, with trigonometry from constant tables.
 * Every function takes any value. */
#pragma once

#include "base/fixed.h"

typedef int32_t ls_angle;

#define LS_DEGREES(whole) LS_FIXED(whole)
#define LS_FULL_TURN LS_DEGREES(360)
#define LS_HALF_TURN LS_DEGREES(180)

/* From 0 up to, but not including, a full turn. */
static inline ls_angle ls_angle_wrap(int32_t angle)
{
    if (angle >= 0 && angle < LS_FULL_TURN)
        return angle;
    int32_t rest = angle % LS_FULL_TURN;
    return rest < 0 ? rest + LS_FULL_TURN : rest;
}

/* The shorter turn from one to the other, which is negative if it is clockwise. */
static inline ls_angle ls_angle_turn(ls_angle from, ls_angle to)
{
    ls_angle turn = ls_angle_wrap(ls_angle_wrap(to) - ls_angle_wrap(from));
    return turn > LS_HALF_TURN ? turn - LS_FULL_TURN : turn;
}

typedef struct ls_sines {
    ls_fixed sin, cos;
} ls_sines;

/* Within 2/65536, and exact at the right angles. */
ls_sines ls_sin_cos(ls_angle angle);

/* The direction of (x, y), wrapped: within 0.002 degrees, exact at multiples of 45, and 0 for
 * (0, 0). */
ls_angle ls_atan2(ls_fixed y, ls_fixed x);
