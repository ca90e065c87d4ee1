#include "base/angle.h"

#include "base/memory.h"

enum {
    RIGHT_ANGLE = LS_DEGREES(90),
    SINE_STEP = LS_ONE / 2,
    TANGENT_STEP = 1 << 16,
    TANGENT_STEPS = 128
};

/* The sine of each half degree from 0 to 90, and one more to interpolate towards. */
static const int32_t sines[] = {
    0,     572,   1144,  1716,  2287,  2859,  3430,  4001,  4572,  5142,  5712,  6281,  6850,
    7419,  7987,  8554,  9121,  9687,  10252, 10817, 11380, 11943, 12505, 13066, 13626, 14185,
    14742, 15299, 15855, 16409, 16962, 17514, 18064, 18613, 19161, 19707, 20252, 20795, 21336,
    21876, 22415, 22951, 23486, 24019, 24550, 25080, 25607, 26132, 26656, 27177, 27697, 28214,
    28729, 29242, 29753, 30261, 30767, 31271, 31772, 32271, 32768, 33262, 33754, 34242, 34729,
    35212, 35693, 36172, 36647, 37120, 37590, 38057, 38521, 38982, 39441, 39896, 40348, 40797,
    41243, 41686, 42126, 42562, 42995, 43425, 43852, 44275, 44695, 45112, 45525, 45935, 46341,
    46744, 47143, 47538, 47930, 48318, 48703, 49084, 49461, 49834, 50203, 50569, 50931, 51289,
    51643, 51993, 52339, 52682, 53020, 53354, 53684, 54010, 54332, 54650, 54963, 55273, 55578,
    55879, 56175, 56468, 56756, 57040, 57319, 57594, 57865, 58131, 58393, 58650, 58903, 59152,
    59396, 59635, 59870, 60100, 60326, 60547, 60764, 60976, 61183, 61386, 61584, 61777, 61966,
    62149, 62328, 62503, 62672, 62837, 62997, 63152, 63303, 63449, 63589, 63725, 63856, 63983,
    64104, 64220, 64332, 64439, 64540, 64637, 64729, 64816, 64898, 64975, 65048, 65115, 65177,
    65234, 65287, 65334, 65376, 65414, 65446, 65474, 65496, 65514, 65526, 65534, 65536, 65534,
};

/* The angles whose tangents are 0/128 to 129/128. */
static const int32_t arctangents[] = {
    0,       29335,   58666,   87990,   117304,  146603,  175884,  205144,  234379,  263585,
    292760,  321899,  350999,  380058,  409070,  438034,  466945,  495801,  524598,  553333,
    582003,  610605,  639135,  667591,  695970,  724268,  752484,  780613,  808654,  836604,
    864460,  892219,  919879,  947438,  974893,  1002241, 1029481, 1056611, 1083627, 1110529,
    1137313, 1163979, 1190524, 1216947, 1243245, 1269417, 1295461, 1321376, 1347161, 1372813,
    1398332, 1423717, 1448965, 1474076, 1499049, 1523882, 1548575, 1573127, 1597536, 1621803,
    1645926, 1669904, 1693738, 1717426, 1740967, 1764362, 1787610, 1810710, 1833663, 1856467,
    1879123, 1901631, 1923990, 1946200, 1968261, 1990173, 2011937, 2033552, 2055018, 2076336,
    2097505, 2118526, 2139399, 2160125, 2180703, 2201134, 2221419, 2241558, 2261551, 2281398,
    2301101, 2320659, 2340074, 2359345, 2378474, 2397460, 2416306, 2435010, 2453574, 2471999,
    2490285, 2508433, 2526443, 2544317, 2562055, 2579658, 2597126, 2614461, 2631664, 2648734,
    2665673, 2682482, 2699161, 2715711, 2732134, 2748430, 2764600, 2780644, 2796564, 2812361,
    2828035, 2843587, 2859019, 2874330, 2889523, 2904597, 2919554, 2934395, 2949120, 2963731,
};

static inline int32_t interpolate(const int32_t *table, uint32_t at, uint32_t step)
{
    const int32_t *below = &table[at / step];
    uint32_t rise = (uint32_t)(below[1] - below[0]); /* below 2^16, as `step` is at most */
    return below[0] + (int32_t)((rise * (at % step) + step / 2) / step);
}

/* Directions are as good as random, so a branch on one is guessed wrong half of the time. Neither
 * function has any. */
ls_sines ls_sin_cos(ls_angle angle)
{
    /* What turns the first quadrant into each. */
    static const ls_sines turns[] = {{0, 1}, {1, 0}, {0, -1}, {-1, 0}};
    uint32_t wrapped = (uint32_t)ls_angle_wrap(angle);
    uint32_t quadrant = wrapped / RIGHT_ANGLE, rest = wrapped % RIGHT_ANGLE;
    ls_fixed sin = interpolate(sines, rest, SINE_STEP),
             cos = interpolate(sines, RIGHT_ANGLE - rest, SINE_STEP);
    ls_sines turn = turns[quadrant];
    return (ls_sines){sin * turn.cos + cos * turn.sin, cos * turn.cos - sin * turn.sin};
}

ls_angle ls_atan2(ls_fixed y, ls_fixed x)
{
    /* An octant's angles lie to one side of an axis. By bits: is steep, is to the left, is below.
     */
    static const struct {
        ls_angle axis, side;
    } octants[] = {
        {LS_DEGREES(0), 1},    {LS_DEGREES(90), -1}, {LS_DEGREES(180), -1}, {LS_DEGREES(90), 1},
        {LS_DEGREES(360), -1}, {LS_DEGREES(270), 1}, {LS_DEGREES(180), 1},  {LS_DEGREES(270), -1},
    };
    if (x == 0 && y == 0)
        return 0;
    int64_t across = llabs(x), up = llabs(y);
    int64_t tangent = LS_MIN(up, across) * TANGENT_STEPS * TANGENT_STEP / LS_MAX(up, across);
    int octant = (up > across) | (x < 0) << 1 | (y < 0) << 2;
    ls_angle angle =
        octants[octant].axis +
        octants[octant].side * interpolate(arctangents, (uint32_t)tangent, TANGENT_STEP);
    return angle == LS_FULL_TURN ? 0 : angle;
}
