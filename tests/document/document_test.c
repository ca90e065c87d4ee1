#include "base/memory.h"
#include "document/values.h"
#include "support/test.h"

static ls_faults faults;

static ls_document *parse(const char *path, const char *json)
{
    return ls_document_parse(path, ls_bytes_of_text(json), &faults);
}

static const char *take_faults(void)
{
    static ls_buffer text;
    ls_buffer_clear(&text);
    ls_faults_print(&faults, &text);
    ls_faults_free(&faults);
    return ls_buffer_text(&text);
}

static void read_door(const ls_node *node)
{
    ls_object door = ls_object_of(node);
    ls_as_text(ls_require(&door, "name"), "");
    ls_as_int(ls_get(&door, "width"), 1, 9, 1);
    ls_as_bool(ls_get(&door, "locked"), false);
    ls_as_choice(ls_get(&door, "state"), "open|closed", 0);
    ls_as_array(ls_get(&door, "keys"), 1);
    ls_object_done(&door);
}

#define DOOR(rest) "{\"name\": \"a\",\n" rest "}"

static const char *const faulty[][2] = {
    {" \n", "d:1: the file is empty"},
    {DOOR("\"keys\": [1,\n]"), "d:2: a comma before the closing ]"},
    {DOOR(""), "d:1: a comma before the closing }"},
    {"{\"keys\": [\n1", "d:2: the JSON ends too soon"},
    {DOOR("\"width\": 1\n\"locked\": true"), "d:3: not JSON at '\"locked\""},
    {DOOR("\"width\": 1") "\nmore", "d:3: not JSON at 'more'"},
    {DOOR("// why\n"), "d:2: JSON has no comments"},
    {DOOR("\"state\": \"open\n"), "d:2: a string is not closed"},
    {DOOR("\"state\": \"a\\u0000\""), "d:2: a string holds \\u0000"},
    {DOOR("\"name\": \"b\""), "d:2: 'name' is given on line 1 already"},
    {"[]", "d:1: the file is a list; use an object"},
    {"{\"name\": null}", "d:1: 'name' is missing"},
    {DOOR("\"widht\": 1"), "d:2: unknown key 'widht'; did you mean 'width'?"},
    {DOOR("\"\\u001b[2J\": 1"), "d:2: unknown key '\\x1b[2J'; the keys here are name, width"},
    {DOOR("\"width\": 10"), "d:2: width is 10; use a whole number from 1 to 9"},
    {DOOR("\"width\": \"2\""), "d:2: width is \"2\"; use a whole number"},
    {DOOR("\"width\": 1e999"), "d:2: width is 1e999"},
    {DOOR("\"locked\": 1"), "d:2: locked is 1; use true or false"},
    {DOOR("\"state\": \"opn\""), "use one of open, closed; did you mean 'open'?"},
    {DOOR("\"keys\": [1, 2]"), "d:2: keys has 2 entries; use at most 1"},
};

TEST_EACH(a_fault_is_named_with_its_line_and_the_way_out, LS_COUNT(faulty))
{
    ls_document *document = parse("d", faulty[_i][0]);
    if (document)
        read_door(&document->root);
    ck_assert_contains(take_faults(), faulty[_i][1]);
    ls_document_free(document);
}

TEST(faults_come_in_the_order_of_their_places_and_once_each)
{
    ls_document *door = parse("d", "{\"locked\": 0, \"note\": 1,\n\"name\": 7}");
    read_door(&door->root);
    read_door(&door->root);
    ck_assert_str_eq(take_faults(), "d:1: locked is 0; use true or false\n"
                                    "d:2: name is 7; use text in quotes\n");
    ls_document_free(door);
}

TEST(numbers_are_converted_exactly)
{
    ls_document *list = parse("d", "[0.1, 0.11, -1.25, 1.001E3]");
    const ls_node *at = list->root.items;
    ck_assert_int_eq(ls_as_frames(&at[0], 30, 9, 0), 3);
    ck_assert_int_eq(ls_as_frames(&at[1], 30, 9, 0), 4);
    ck_assert_int_eq(ls_as_fixed(&at[2], -9, 9, 0), -81920);
    ck_assert_str_eq(ls_as_name(&at[3], ""), "1001");
    ls_document_free(list);
}

TEST(merging_overrides_at_any_depth_and_keeps_places)
{
    ls_document *base = parse("base", "{\"a\": {\"kept\": 1, \"changed\": 2, \"gone\": 3}}");
    ls_document *over = parse("over", "{\"a\": {\"changed\": 4, \"gone\": null}}");
    const ls_node *merged = ls_member(ls_merge(&base->root, &over->root), "a");
    ck_assert_str_eq(ls_member(merged, "kept")->document->path, "base");
    ck_assert_str_eq(ls_member(merged, "changed")->text, "4");
    ck_assert_ptr_null(ls_member(merged, "gone"));
    ls_document_free(base);
    ls_document_free(over);
}

TEST(a_missing_file_is_named_once)
{
    ck_assert_ptr_null(ls_document_read("nowhere.json", &faults));
    const char *text = take_faults();
    ck_assert_ptr_eq(strstr(text, "nowhere.json: "), text);
    ck_assert_ptr_null(strstr(text + 1, "nowhere.json"));
}

TEST(a_flood_of_warnings_hides_no_error)
{
    for (uint32_t line = 0; line <= LS_MAX_FAULTS; line++)
        ls_faults_add(&faults, LS_WARNING, "a", line, "w");
    ls_faults_add(&faults, LS_ERROR, "b", 1, "broken");
    ck_assert_ptr_nonnull(strstr(take_faults(), "b:1: broken\nand 1 more\n"));
}
