#include <math.h>

#include "base/geometry.h"
#include "base/random.h"
#include "support/test.h"

static ls_vec at(double x, double y)
{
    return (ls_vec){(ls_fixed)(x * LS_ONE), (ls_fixed)(y * LS_ONE)};
}

TEST(products_and_quotients_round_and_saturate)
{
    ck_assert_int_eq(ls_fixed_mul(LS_MILLI(1500), LS_FIXED(-3)), -LS_MILLI(4500));
    ck_assert_int_eq(ls_fixed_div(LS_FIXED(2), LS_FIXED(3)), 43691);
    ck_assert_int_eq(ls_fixed_mul(LS_FIXED(200), LS_FIXED(200)), INT32_MAX);
    ck_assert_int_eq(ls_fixed_div(LS_ONE, 0), INT32_MAX);
    ck_assert_int_eq(ls_scale(INT32_MAX, 1000, 2000), INT32_MAX / 2);
    ck_assert_int_eq(ls_scale(5, 1, 0), 0);
}

TEST(a_root_is_rounded_down)
{
    ls_random random = ls_random_seeded(1);
    for (int i = 0; i < 20000; i++) {
        uint64_t root = ls_random_u32(&random) >> i % 32;
        if (ls_root(root * root) != root || ls_root(root * root + 2 * root) != root)
            ck_abort_msg("the root of %llu squared", (unsigned long long)root);
    }
    ck_assert_uint_eq(ls_root(UINT64_MAX), UINT32_MAX);
}

TEST(trigonometry_agrees_with_the_c_library)
{
    ls_random random = ls_random_seeded(2);
    double worst_sine = 0, worst_degrees = 0;
    for (int i = 0; i < 50000; i++) {
        ls_angle angle = (int32_t)ls_random_u32(&random);
        double radians = angle / 65536.0 * M_PI / 180;
        worst_sine = fmax(worst_sine, fabs(ls_sin_cos(angle).sin - sin(radians) * LS_ONE));
        worst_sine = fmax(worst_sine, fabs(ls_sin_cos(angle).cos - cos(radians) * LS_ONE));
        int32_t x = (int32_t)ls_random_u32(&random) / (1 << i % 30);
        int32_t y = (int32_t)ls_random_u32(&random) / (1 << i / 30 % 30);
        worst_degrees =
            fmax(worst_degrees,
                 fabs(remainder(ls_atan2(y, x) / 65536.0 - atan2(y, x) * 180 / M_PI, 360)));
    }
    ck_assert_double_le(worst_sine, 2);
    ck_assert_double_le(worst_degrees, 0.002);
}

TEST(the_main_directions_are_exact)
{
    ck_assert_int_eq(ls_sin_cos(LS_DEGREES(270)).sin, -LS_ONE);
    ck_assert_int_eq(ls_sin_cos(LS_DEGREES(90)).cos, 0);
    ck_assert_int_eq(ls_atan2(0, 0), 0);
    ck_assert_int_eq(ls_atan2(-7, 7), LS_DEGREES(315));
    ck_assert_int_eq(ls_atan2(INT32_MIN, INT32_MIN), LS_DEGREES(225));
    ck_assert_int_eq(ls_atan2(-1, INT32_MAX), 0);
    ck_assert_int_eq(ls_angle_turn(LS_DEGREES(10), LS_DEGREES(350)), LS_DEGREES(-20));
}

TEST(distances_do_not_overflow_across_a_world)
{
    ck_assert_int_eq(ls_distance(at(-3000, -4000), at(3000, 4000)), LS_FIXED(10000));
    ck_assert(!ls_within(at(-8000, -8000), at(8000, 8000), LS_FIXED(20000)));
    ls_vec nearest = ls_nearest_on_segment(at(-8000, -8000), at(8000, 8000), at(100, 0));
    ck_assert(ls_within(nearest, at(50, 50), LS_MILLI(1)));
}

TEST(edges_count_as_inside_whatever_the_rounding)
{
    for (int degrees = 0; degrees < 360; degrees++) {
        ls_vec edge = ls_polar(LS_DEGREES(degrees), LS_FIXED(2));
        ck_assert(ls_within(at(0, 0), edge, LS_FIXED(2)));
        ck_assert(!ls_within(at(0, 0), edge, LS_MILLI(1999)));
        ck_assert(ls_in_arc(at(0, 0), LS_DEGREES(degrees + 35), LS_DEGREES(70), edge));
        ck_assert(!ls_in_arc(at(0, 0), LS_DEGREES(degrees + 35), LS_MILLI(69900), edge));
    }
}

TEST(segments_meet_when_they_cross_or_touch)
{
    ck_assert(ls_segments_meet(at(0, 0), at(2, 2), at(0, 2), at(2, 0)));
    ck_assert(ls_segments_meet(at(0, 0), at(1, 1), at(0, 2), at(2, 0)));
    ck_assert(!ls_segments_meet(at(0, 0), at(0.9, 0.9), at(0, 2), at(2, 0)));
    ck_assert(ls_segments_meet(at(0, 0), at(2, 0), at(1, 0), at(3, 0)));
    ck_assert(!ls_segments_meet(at(0, 0), at(1, 0), at(2, 0), at(3, 0)));
}

TEST(a_concave_polygon_holds_its_edges_but_not_its_bay)
{
    const ls_vec corners[] = {at(0, 0), at(4, 0), at(4, 4), at(2, 2), at(0, 4)};
    ck_assert(ls_in_polygon(corners, 5, at(1, 2)));
    ck_assert(ls_in_polygon(corners, 5, at(3, 3)));
    ck_assert(!ls_in_polygon(corners, 5, at(2, 3)));
    ck_assert(!ls_in_polygon(corners, 5, at(-1, 2)));
}
